package dev.aerie.redis.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.PropagationRecordingServer;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that exceed the propagation buffers arrive whole and in order. */
class LargePropagationTest {
    private final ManualClock clock = new ManualClock();
    private PropagationRecordingServer server;
    private Client client;

    @BeforeEach
    void startServer() throws IOException {
        server = new PropagationRecordingServer(clock);
        client = new Client(server.port());
    }

    @AfterEach
    void stopServer() {
        client.close();
        server.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {65_450, 65_500, 65_536, 300_000})
    void aLongArgumentKeepsItsPosition(int length) {
        String text = "v".repeat(length);
        client.send("SET a", text).expectOk();
        client.run(
                "MULTI",
                "SET before 1",
                "SET b " + text + " PX 1000",
                "APPEND a " + text,
                "SET after 1",
                "EXEC");
        client.run("BITOP ONE c b missing", "DEL b");
        assertThat(server.drainWrites())
                .containsExactly(
                        "SET a " + text,
                        "SET before 1",
                        "SET b " + text + " PXAT " + (clock.unixMillis() + 1_000),
                        "APPEND a " + text,
                        "SET after 1",
                        "SET c " + text,
                        "DEL b");
    }

    @Test
    void anEffectOfManyArgumentsFollowsTheExpiryThatItsCommandCaused() {
        String members =
                String.join(" ", IntStream.range(0, 20_000).mapToObj(i -> "0 0 m" + i).toList());
        client.run("SET places 1 PX 10");
        server.drainWrites();
        clock.advance(Duration.ofMillis(11));
        client.send("GEOADD places " + members).expect(20_000);
        List<String> writes = server.drainWrites();
        assertThat(writes).hasSize(2).startsWith("DEL places");
        assertThat(writes.getLast().split(" "))
                .hasSize(40_002)
                .startsWith("ZADD", "places")
                .endsWith("m19999");
    }

    @Test
    void everyPoppedMemberIsPropagatedOnce() {
        for (int i = 0; i < 3_000; i++) {
            client.send("SADD set", i + "m".repeat(i % 10 == 0 ? 2_000 : 10)).expect(1);
        }
        server.drainWrites();
        List<String> popped = client.call("SPOP set 2999").texts();
        assertThat(
                        server.drainWrites().stream()
                                .flatMap(write -> Arrays.stream(write.split(" ")).skip(2))
                                .toList())
                .isEqualTo(popped);
        client.send("SCARD set").expect(1);
    }
}
