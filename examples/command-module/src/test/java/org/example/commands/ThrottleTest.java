package org.example.commands;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.junit.AerieExtension;
import dev.aerie.redis.server.AerieServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ThrottleTest {
    @RegisterExtension
    static final AerieExtension AERIE =
            new AerieExtension(
                    AerieServer.builder().module(new ExampleModule()).manualClock(Instant.now()));

    /** Two at once, and one each 10 seconds. */
    private static List<Long> throttle(AerieServer server) {
        return server.invoke("THROTTLE", "user", 2, 6, 60).asList().stream()
                .map(Result::asLong)
                .toList();
    }

    @Test
    void admitsABurstAndThenTheRate(AerieServer server) {
        assertEquals(List.of(1L, 1L, 0L), throttle(server));
        assertEquals(List.of(1L, 0L, 0L), throttle(server));
        assertEquals(List.of(0L, 0L, 10_000L), throttle(server));
        server.advanceClock(Duration.ofMillis(9_999));
        assertEquals(List.of(0L, 0L, 1L), throttle(server));
        server.advanceClock(Duration.ofMillis(1));
        assertEquals(List.of(1L, 0L, 0L), throttle(server));
    }

    @Test
    void forgetsAKeyWhoseAllowanceIsFull(AerieServer server) {
        throttle(server);
        server.advanceClock(Duration.ofSeconds(11));
        assertEquals(0, server.invoke("EXISTS", "user").asLong());
    }

    @Test
    void rejectsARateOfZero(AerieServer server) {
        var rejection =
                assertThrows(
                        CommandException.class, () -> server.invoke("THROTTLE", "user", 1, 0, 1));
        assertEquals("ERR count must be positive", rejection.reply());
    }
}
