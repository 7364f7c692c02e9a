package dev.aerie.redis.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Client input is escaped in replies, in the log and in rewritten files. */
class InputEscapingTest extends ServerTest {
    private static final String INJECTED_TEXT = "a\"'\\\r\n+forged:1\r\nhz 77\n";

    @TempDir Path directory;

    @Test
    void noCommandsErrorCanBeMadeToHoldASecondReply() {
        List<String> names = client.call("COMMAND LIST").texts();
        for (String name : names) {
            // These would end the connection, or change what it is.
            if (!name.matches("quit|monitor|p?sync|.*subscribe|multi|migrate|replicaof|slaveof")) {
                for (int count = 1; count <= 5; count++) {
                    var arguments = new Object[count];
                    Arrays.fill(arguments, INJECTED_TEXT);
                    client.send(name.replace('|', ' '), arguments).send("ECHO next").read();
                    assertThat(client.read().text()).as(name).isEqualTo("next");
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "return {ok = ARGV[1]}",
                "return {err = ARGV[1]}",
                "return {big_number = ARGV[1]}",
                "return {verbatim_string = {format = ARGV[1], string = ARGV[1]}}",
                "return redis.error_reply(ARGV[1])",
                "error(ARGV[1])"
            })
    void norCanAScriptsResult(String script) {
        client.resp3().call("EVAL", script, 0, INJECTED_TEXT);
        assertThat(client.call("INFO everything").text()).doesNotContain("\n+forged");
        client.send("PING").expect("PONG");
    }

    @Test
    void aMonitorGetsOneLineForEachCommand() {
        Client monitor = server.connect().run("MONITOR");
        client.send("SET", INJECTED_TEXT, INJECTED_TEXT).expectOk().run("GET next");
        assertThat(monitor.read().text()).contains("\"a\\\"'\\\\\\r\\n+forged");
        assertThat(monitor.read().text()).endsWith("\"next\"");
    }

    @Test
    void namesThatAreListedALineEachCannotHoldABreak() {
        for (String command :
                List.of(
                        "CLIENT SETNAME",
                        "CLIENT SETINFO lib-ver",
                        "ACL SETUSER",
                        "HELLO 2 SETNAME")) {
            client.send(command, INJECTED_TEXT).expectErrorStarting("ERR");
        }
        client.send("ACL SETUSER ann", "~" + INJECTED_TEXT).expectErrorStarting("ERR");
        client.send("ACL SETUSER ann", "&" + INJECTED_TEXT).expectErrorStarting("ERR");
    }

    @ParameterizedTest
    @ValueSource(strings = {INJECTED_TEXT, "two words", ""})
    void aPrimarysHostMustBeOneWord(String host) {
        client.send("REPLICAOF", host, server.port()).expectError("ERR Invalid master host");
    }

    @Test
    void everySettingThatTakesTheTextReadsItBackFromARewrittenFile() throws IOException {
        var builder =
                AerieServer.builder().configFile(Files.createFile(directory.resolve("a.conf")));
        builder.setting("loglevel", "nothing");
        String allButPort = "CONFIG GET [^p]* p[^o]*";
        List<String> before;
        try (var first = builder.start();
                var admin = new Client(first.port())) {
            List<String> settings = admin.call(allButPort).texts();
            for (int i = 0; i < settings.size(); i += 2) {
                if (!settings.get(i).startsWith("bind")) { // a name would be looked up
                    admin.call("CONFIG SET", settings.get(i), INJECTED_TEXT);
                }
            }
            before = admin.run("CONFIG REWRITE").call(allButPort).texts();
        }
        assertThat(before).filteredOn(INJECTED_TEXT::equals).hasSizeGreaterThan(5);
        try (var second = builder.start();
                var admin = new Client(second.port())) {
            admin.send("AUTH", INJECTED_TEXT).expectOk();
            assertThat(admin.call(allButPort).texts()).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theLogOmitsUserDataWhenConfiguredTo(boolean hides) {
        CommandModule broken =
                registrar ->
                        registrar.add(
                                Command.named("broken")
                                        .handler((call, _, _) -> {
                                            throw new IllegalStateException("" + call.arg(1));
                                        }));
        try (var own = TestServer.start(clock, List.of(broken), settings(hides))) {
            Client user = own.connect().run("ACL SETUSER secret-user on nopass ~* +@all");
            user.run("AUTH secret-user any", "CLIENT SETNAME secret-name", "SETBIT a 9999999 1");
            user.send("BROKEN secret-value").expectErrorStarting("ERR internal error");
            user.run("CONFIG SET client-output-buffer-limit 'normal 1mb 0 0'");
            user.send("GET a").expectClosed();
        }
        var log = assertThat(directory.resolve("log")).content();
        log.contains("IllegalStateException", "output buffer limits");
        if (hides) {
            log.doesNotContain("secret");
        } else {
            log.contains("secret-user", "secret-name", "secret-value");
        }
    }

    @Test
    void theKeyOfACorruptFileIsHiddenToo() throws IOException {
        Files.writeString(
                directory.resolve("dump.rdb"),
                "REDIS0011\0\6secret\u00c9" + "x".repeat(20),
                StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> TestServer.start(clock, settings(false)))
                .hasMessageContaining("secret");
        assertThatThrownBy(() -> TestServer.start(clock, settings(true)))
                .hasMessageContaining("at offset")
                .hasMessageNotContaining("secret");
    }

    private String[] settings(boolean hides) {
        return new String[] {
            "dir " + directory, "logfile log", "hide-user-data-from-log " + (hides ? "yes" : "no")
        };
    }
}
