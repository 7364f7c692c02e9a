package dev.aerie.redis.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AclFileTest {
    private static final String ANN = "user ann on >pässwörd ~ä:* +get (+set ~b)";

    private final ManualClock clock = new ManualClock();
    @TempDir Path directory;

    private TestServer startWith(String aclFile, String... settings) throws IOException {
        Path file = Files.writeString(directory.resolve("users.acl"), aclFile);
        return TestServer.start(
                clock,
                Stream.concat(Stream.of("aclfile " + file), Stream.of(settings))
                        .toArray(String[]::new));
    }

    private static void expectAnn(int port) {
        try (var ann = new Client(port)) {
            ann.send("AUTH ann", "pässwörd".getBytes(UTF_8)).expectOk();
            ann.send("GET", "ä:1".getBytes(UTF_8)).expectNull();
            ann.send("SET b 1").expectOk();
            ann.send("GET b").expectErrorStarting("NOPERM");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ANN,
                "\uFEFF" + ANN + "\r\n\r\n",
                "# people\n  USER\tann  ON\t>pässwörd ~ä:* +GET (\t+set ~b ) \n"
            })
    void aFileWorksHoweverItWasSaved(String content) throws IOException {
        try (var server = startWith(content)) {
            expectAnn(server.port());
            server.connect().run("ACL SAVE", "ACL DELUSER ann", "ACL LOAD");
            expectAnn(server.port());
            assertThat(directory.resolve("users.acl")).content(UTF_8).doesNotContain("pässwörd");
        }
    }

    @Test
    void aFaultyFileChangesNothingAndShowsNoPassword() throws IOException {
        try (var server = startWith(ANN)) {
            Files.writeString(directory.resolve("users.acl"), "user bob on\nuser eve > hunter2\n");
            Client client = server.connect();
            assertThat(client.call("ACL LOAD").text())
                    .contains("users.acl:2: Syntax error")
                    .doesNotContain("hunter2");
            client.send("ACL USERS").expectArray("ann", "default");
        }
        assertThatThrownBy(() -> startWith("u\0s\0e\0r\0"))
                .hasMessageContaining("save it as UTF-8");
        assertThatThrownBy(() -> startWith(ANN, "user bob")).hasMessageContaining("not in both");
    }

    @Test
    void loadingKeepsOnlyTheClientsWhoseUsersRemain() throws IOException {
        try (var server = startWith("user a on nopass +ping\nuser b on nopass")) {
            Client kept = server.connect().run("AUTH a any", "PING");
            Client dropped = server.connect().run("AUTH b any");
            Files.writeString(directory.resolve("users.acl"), "user a on nopass +echo");
            server.connect().run("ACL LOAD");
            dropped.expectClosed();
            kept.run("ECHO x").send("PING").expectErrorStarting("NOPERM");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "user default on nopass ~* +@all"})
    void requirepassHoldsBesideAFile(String content) throws IOException {
        try (var server = startWith(content, "requirepass secret")) {
            Client client = server.connect();
            client.send("PING").expectErrorStarting("NOAUTH");
            client.run("AUTH secret", "ACL LOAD");
            server.connect().send("PING").expectErrorStarting("NOAUTH");
        }
    }

    @Test
    void aUserThatCouldNotBeReadBackIsNotSaved() throws IOException {
        try (var server = startWith(ANN)) {
            Client client = server.connect().run("ACL SETUSER bob '(~a) +select|0)'");
            client.send("ACL SAVE")
                    .expectErrorStarting("ERR The user 'bob' could not be read back");
            assertThat(directory.resolve("users.acl")).content(UTF_8).isEqualTo(ANN);
        }
    }

    @Test
    void usersSurviveARewriteOfTheConfiguration() throws IOException {
        Path file =
                Files.writeString(
                        directory.resolve("aerie.conf"),
                        "loglevel warning\n" + ANN + "\nuser gone on\n");
        List<String> before;
        try (var server = AerieServer.builder().configFile(file).start();
                var client = new Client(server.port())) {
            client.run(
                    "ACL DELUSER gone",
                    "ACL SETUSER bob on >b '~\"quoted' &* +@read",
                    "ACL SETUSER default -flushall",
                    "CONFIG REWRITE");
            before = client.call("ACL LIST").texts();
        }
        try (var server = AerieServer.builder().configFile(file).start();
                var client = new Client(server.port())) {
            assertThat(client.call("ACL LIST").texts()).hasSize(3).isEqualTo(before);
            expectAnn(server.port());
        }
    }
}
