package dev.aerie.redis.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The replies to other clients while a script exceeds {@code busy-reply-threshold}. */
class BusyTest extends ServerTest {
    private static final String BUSY =
            "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";
    private static final String KILLED = "ERR Script killed by user with SCRIPT KILL...";

    private void awaitBusy(Client other) {
        try (var _ = new ClockAdvancer(clock)) {
            Polling.waitUntil("the server is busy", () -> other.call("PING").isError());
        }
    }

    private Client whenBusy() {
        Client other = server.connect();
        awaitBusy(other);
        return other;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while true do end",
                "while true do pcall(function() while true do redis.call('PING') end end) end",
                "return ('a'):rep(60):find(('a?'):rep(60) .. ('a'):rep(60) .. 'b')"
            })
    void killEndsAScriptThatHasNotWritten(String script) {
        client.send("EVAL", script, 0).send("ECHO next");
        Client other = whenBusy();
        other.send("GET k").expectError(BUSY);
        other.send("FUNCTION KILL").expectError(BUSY);
        client.send("ECHO last");
        other.send("SCRIPT KILL").expectOk();
        client.expectErrorStarting(KILLED).expect("next").expect("last");
        other.send("SCRIPT KILL").expectErrorStarting("NOTBUSY ");
    }

    @Test
    void aRejectionAbortsATransaction() {
        Client other = server.connect().run("MULTI");
        client.send("EVAL", "while true do end", 0);
        Client killer = whenBusy();
        other.send("SET k v").expectError(BUSY);
        killer.send("SCRIPT KILL").expectOk();
        client.expectErrorStarting(KILLED);
        other.send("EXEC").expectErrorStarting("EXECABORT ");
    }

    @Test
    void aTransactionsReplyStaysWhole() {
        client.run("MULTI", "ECHO before", "EVAL 'while true do end' 0", "ECHO after").send("EXEC");
        whenBusy().send("SCRIPT KILL").expectOk();
        Frame replies = client.read();
        assertThat(replies.item(0).text() + " " + replies.item(2).text()).isEqualTo("before after");
        assertThat(replies.item(1).text()).startsWith(KILLED);
    }

    @Test
    void functionStatsShowsTheRunningFunction() {
        client.send(
                        "FUNCTION LOAD",
                        "#!lua name=l\nredis.register_function('spin', function() while true do end end)")
                .expect("l");
        client.send("FCALL spin 0 x");
        Client other = whenBusy();
        assertThat(other.call("FUNCTION STATS").field("running_script").field("command").texts())
                .containsExactly("FCALL", "spin", "0", "x");
        other.send("FUNCTION KILL").expectOk();
        client.expectErrorStarting(KILLED);
    }

    @Test
    void timeIsFrozenDuringAScript() {
        client.send(
                "EVAL",
                """
                redis.call('SET', 'k', 'v', 'PX', 1000)
                local before, start = redis.call('TIME')[1], os.clock()
                while os.clock() < start + 20 do end
                return {redis.call('PTTL', 'k'), redis.call('TIME')[1] - before}\
                """,
                0);
        try (var _ = new ClockAdvancer(clock)) {
            client.expectArray(1000, 0);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, yes", "false, yes", "true, no", "false, no"})
    void stoppingLosesOnlyTheScriptsWrites(
            boolean byCommand, String appendOnly, @TempDir Path directory) {
        String[] settings = {"dir " + directory, "appendonly " + appendOnly, "save 3600 1"};
        try (var first = TestServer.start(clock, settings)) {
            first.connect()
                    .run("SET before 1")
                    .send(
                            "EVAL",
                            "for i = 1, 9000 do redis.call('SET', i, i) end while true do end",
                            0);
            Client other = first.connect();
            awaitBusy(other);
            other.send("SCRIPT KILL").expectErrorStarting("UNKILLABLE ");
            other.send("SHUTDOWN").expectError(BUSY);
            if (byCommand) {
                other.send("SHUTDOWN NOSAVE").expectClosed();
            }
        }
        try (var second = TestServer.start(clock, settings)) {
            second.connect().send("KEYS *").expectArray("before");
        }
    }
}
