package dev.aerie.redis.server.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.server.Fault;
import dev.aerie.redis.testkit.Client;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The control methods of {@code AerieServer}: invoke, the clock and fault injection. */
class EmbeddedControlTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final AerieServer server = AerieServer.builder().manualClock(START).start();
    private final Client client = new Client(server.port());

    EmbeddedControlTest() throws IOException {}

    @AfterEach
    void stop() {
        client.close();
        server.close();
    }

    @Test
    void invokesCommandsUntilItHasStopped() {
        server.invoke("CONFIG", "SET", "requirepass", "secret");
        server.invoke("RPUSH", "k", 1, new byte[] {'\r', '\n'});
        assertThat(server.invoke("LRANGE", "k", 0, -1).asList())
                .map(item -> item.asText())
                .containsExactly("1", "\r\n");
        assertThat(server.invoke("BLPOP", "missing", 0).isNil()).isTrue();
        assertThatThrownBy(() -> server.invoke("GET", "k"))
                .isInstanceOf(CommandException.class)
                .hasMessageStartingWith("WRONGTYPE");
        server.close();
        assertThatIllegalStateException().isThrownBy(() -> server.invoke("PING"));
    }

    @Test
    void theClockMovesOnlyWhenAdvanced() {
        client.run("SET k v PX 1000");
        server.advanceClock(Duration.ofMillis(400).plusNanos(1));
        client.send("PTTL k").expect(600);
        server.advanceClock(Duration.ofDays(1));
        client.send("DBSIZE").expect(0);
        assertThat(server.now()).isEqualTo(START.plus(Duration.ofDays(1)).plusMillis(400));
    }

    @Test
    void aCommandFailsTheRequestedNumberOfTimes() {
        server.inject("INCR", Fault.error("LOADING not yet").times(2));
        server.inject("config", Fault.error("ERR disabled"));
        client.send("INCR k")
                .expectError("LOADING not yet")
                .send("INCR k")
                .expectError("LOADING not yet");
        client.send("INCR k").expect(1);
        client.send("CONFIG GET hz").expectError("ERR disabled");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> server.inject("nope", Fault.disconnect()));
    }

    @Test
    void aDroppedCommandDoesNotRun() {
        server.inject("incr", Fault.disconnect());
        client.sendRaw("PING\r\nINCR k\r\nSET later 1\r\n").expect("PONG").expectClosed();
        assertThat(server.invoke("DBSIZE").asLong()).isZero();
    }

    @Test
    void aLaggingCommandHoldsUpOnlyItsClient() {
        server.inject("incr", Fault.lag(Duration.ofMillis(1)));
        client.sendRaw("INCR k\r\nINCR k\r\n").expect(1).expect(2);
        server.inject("incr", Fault.lag(Duration.ofDays(1)));
        client.sendRaw("PING\r\nINCR k\r\nGET k\r\n").expect("PONG");
        try (var other = new Client(server.port())) {
            other.send("GET k").expect("2");
        }
        server.clearFaults();
        client.expect(3).expect("3");
    }
}
