package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SlowLogTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"slowlog-log-slower-than 0"};
    }

    private List<String> latestArguments() {
        return client.call("SLOWLOG GET 1").item(0).item(3).texts();
    }

    @Test
    void theNewestEntriesAreKept() {
        client.run("CLIENT SETNAME me", "CONFIG SET slowlog-max-len 2", "ECHO a", "ECHO b");
        Frame log = client.call("SLOWLOG GET -1");
        assertThat(log.items())
                .extracting(entry -> entry.item(3).texts())
                .containsExactly(List.of("ECHO", "b"), List.of("ECHO", "a"));
        assertThat(log.item(0).item(0).asLong()).isEqualTo(3);
        assertThat(log.item(0).item(1).asLong()).isEqualTo(ManualClock.START_MILLIS / 1_000);
        assertThat(log.item(0).item(5).text()).isEqualTo("me");
        client.run("CONFIG SET slowlog-log-slower-than -1", "SLOWLOG RESET")
                .send("SLOWLOG LEN")
                .expect(0);
    }

    @Test
    void settingsLimitTheArgumentsOfAnEntry() {
        client.run(
                "CONFIG SET slowlog-entry-max-argc 3 slowlog-entry-max-string-len 4",
                "MGET abcdef b c");

        Frame entry = client.call("SLOWLOG GET 1").item(0);

        assertThat(entry.items()).hasSize(8);
        assertThat(entry.item(3).texts())
                .containsExactly("MGET", "abcd... (2 more bytes)", "... (2 more arguments)");
        assertThat(entry.item(6).asLong()).isEqualTo(4);
    }

    @Test
    void infoCountsTheLoggedCommands() {
        client.run(
                "CONFIG RESETSTAT",
                "ECHO a",
                "ECHO b",
                "CONFIG SET slowlog-log-slower-than -1",
                "SLOWLOG RESET");

        assertThat(server.getInfoField("slowlog_commands_count")).isEqualTo("3");
        assertThat(server.getInfoField("cmdstat_echo"))
                .endsWith(",slowlog_count=2,slowlog_time_ms_sum=0.00,slowlog_time_ms_max=0.00");
    }

    @Test
    void aSleepingCommandHasLittleProcessorTime() {
        try (var timed = TestServer.start(Clock.SYSTEM, "enable-debug-command yes")) {
            Frame entry = timed.connect().run("DEBUG SLEEP 0.1").call("SLOWLOG GET 1").item(0);

            assertThat(entry.item(7).asLong())
                    .isPositive()
                    .isLessThan(entry.item(2).asLong() - 50_000);
            assertThat(Long.parseLong(timed.getInfoField("slow_command_off_cpu_events")))
                    .isPositive();
        }
    }

    @Test
    void longCommandsAreTruncated() {
        client.run("MGET " + "k".repeat(130) + " k".repeat(40));
        assertThat(latestArguments())
                .hasSize(32)
                .startsWith("MGET", "k".repeat(128) + "... (2 more bytes)")
                .endsWith("... (11 more arguments)");
    }

    @Test
    void noSecretReachesTheSlowLogOrAMonitor() {
        Client monitor = server.connect().run("MONITOR");
        for (String command :
                List.of(
                        "AUTH secret",
                        "AUTH someone secret",
                        "AUTH too many secret",
                        "HELLO 2 AUTH someone secret",
                        "HELLO 9 AUTH someone secret",
                        "ACL SETUSER someone >secret",
                        "ACL SETUSER someone junk >secret",
                        "MIGRATE 127.0.0.1 1 missing 0 1 AUTH secret",
                        "MIGRATE 127.0.0.1 1 missing 0 1 JUNK AUTH2 someone secret",
                        "CONFIG SET masterauth secret",
                        "CONFIG SET hz junk requirepass secret",
                        "CONFIG SET requirepass secret")) {
            client.call(command);
            client.run("MULTI").call(command);
            client.call("EXEC");
        }
        assertThat(client.call("SLOWLOG GET -1").toString())
                .contains("SETUSER", "requirepass", "(redacted)")
                .doesNotContain("secret");
        client.run("ECHO end");
        List<String> seen =
                Stream.generate(() -> monitor.read().text())
                        .takeWhile(line -> !line.contains("ECHO"))
                        .toList();
        assertThat(seen)
                .anyMatch(line -> line.endsWith("\"AUTH\" \"(redacted)\""))
                .noneMatch(line -> line.contains("secret"));
    }
}
