package dev.aerie.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.monitoring.CommandTimer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Calls of different commands that are timed together, with a coarse clock. */
class CommandTimingTest {
    private static final long TICK_NANOS = 4_000_000;

    private final ManualClock clock = new ManualClock();

    @AutoClose
    private final TestServer server =
            TestServer.start(
                    clock,
                    List.of(),
                    services -> {
                        services.get(CommandTimer.class)
                                .setCoarseClock(() -> clock.nanoTime() / TICK_NANOS);
                        services.get(CommandTable.class).add(declareTimedCommand("first"));
                        services.get(CommandTable.class).add(declareTimedCommand("second"));
                    });

    private final Client client = server.connect().run("FIRST key 10", "SECOND key 30");

    /** The command takes as many microseconds as its second argument says. */
    private Command declareTimedCommand(String name) {
        return Command.named(name)
                .arity(3)
                .flags(Flag.READONLY)
                .key(1, KeyFlag.RO)
                .handler((call, _, reply) -> {
                    clock.advance(Duration.ofNanos(1_000 * call.asLong(2)));
                    reply.ok();
                });
    }

    private void runPipeline(String... commands) {
        client.sendRaw(String.join("\r\n", commands) + "\r\n");
        for (String _ : commands) {
            client.expectOk();
        }
    }

    @Test
    void timeIsDividedByEachCommandsSampledSpeed() {
        for (int i = 0; i < 9; i++) {
            runPipeline("FIRST key 10", "SECOND key 30", "FIRST key 10");
        }
        assertThat(server.getInfoField("cmdstat_first")).startsWith("calls=19,usec=190,");
        assertThat(server.getInfoField("cmdstat_second")).startsWith("calls=10,usec=300,");
    }

    @Test
    void slowLogNamesTheSlowCallAtAnyPosition() {
        runPipeline("FIRST slow1 20000", "SECOND key 30", "FIRST key 10");
        runPipeline("FIRST key 10", "SECOND slow2 20000", "FIRST key 10");
        runPipeline("SECOND key 30", "FIRST key 10", "FIRST slow3 20000");
        var entries = client.call("SLOWLOG GET -1").items();
        assertThat(entries)
                .extracting(entry -> entry.item(3).item(1).text())
                .containsExactly("slow3", "slow2", "slow1");
        assertThat(entries)
                .allSatisfy(
                        entry -> assertThat(entry.item(2).asLong()).isBetween(19_900L, 20_100L));
    }

    @Test
    void lowThresholdTimesEachCall() {
        client.run("CONFIG SET slowlog-log-slower-than 1500");
        runPipeline("FIRST key 10", "SECOND slow 1600", "FIRST key 10");
        assertThat(client.call("SLOWLOG GET -1").items())
                .singleElement()
                .satisfies(entry ->
                        assertThat(entry.item(3).texts())
                                .containsExactly("SECOND", "slow", "1600"));
    }
}
