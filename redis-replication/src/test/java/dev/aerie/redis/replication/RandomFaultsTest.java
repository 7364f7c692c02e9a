package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CounterModule;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.replication.DatasetSnapshot;
import dev.aerie.redis.testkit.replication.FaultInjectingProxy;
import dev.aerie.redis.testkit.replication.RandomWriteWorkload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A primary and a chain of two replicas, under random writes, disconnections and restarts. */
class RandomFaultsTest extends ReplicatedTest {
    private static final int ROUNDS = Integer.getInteger("aerie.rounds", 28);

    private final List<Path> directories = new ArrayList<>();
    private final List<TestServer> chain = new ArrayList<>();

    /** Each leads to the server of the same index. */
    private final List<FaultInjectingProxy> proxies = new ArrayList<>();

    @Override
    List<CommandModule> getModules() {
        return List.of(new CounterModule());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void allEndWithEqualContents(long seed) throws IOException {
        var random = new Random(seed + Long.getLong("aerie.seed", 0));
        var writes =
                new RandomWriteWorkload(
                        random, true, "! counter.add c{0..3} {1..9}00\n! SWAPDB 0 {1..2}");
        for (int i = 0; i < 3; i++) {
            directories.add(Files.createDirectory(temporaryDirectory.resolve("member" + i)));
            chain.add(startMember(i));
            proxies.add(closeAfterTest(new FaultInjectingProxy(chain.get(i).port())));
        }

        for (int round = 1; round <= ROUNDS; round++) {
            int victim = random.nextInt(3);
            switch (random.nextInt(7)) {
                case 0, 1, 2 ->
                        proxies.get(random.nextInt(2)).disconnectAfter(random.nextInt(15_000));
                case 3, 4 -> chain.get(victim).connect().run("SAVE");
                case 5 -> restart(victim);
                default ->
                        chain.get(victim)
                                .connect()
                                .run(
                                        "DEBUG CHANGE-REPL-ID",
                                        "CLIENT KILL TYPE replica",
                                        "CLIENT KILL TYPE master");
            }
            writes.run(chain.getFirst().port(), random.nextInt(600));
            clock.advance(Duration.ofMillis(random.nextInt(300)));
            if (round % 4 == 0) {
                assertAllEqual();
            }
        }
    }

    /** It saves nothing as it goes, so it comes back with an earlier state or with none. */
    private void restart(int index) {
        chain.get(index).close();
        chain.set(index, startMember(index));
        proxies.get(index).setTargetPort(chain.get(index).port());
    }

    private TestServer startMember(int index) {
        return startIn(
                directories.get(index),
                "save ''",
                "repl-backlog-size 64kb",
                index == 0
                        ? "replicaof no one"
                        : "replicaof 127.0.0.1 " + proxies.get(index - 1).port());
    }

    private void assertAllEqual() {
        TestServer head = chain.getFirst();
        clock.advance(Duration.ofMillis(50)); // past the short deadlines
        Map<String, String> expected = DatasetSnapshot.read(head.port());
        for (TestServer replica : chain.subList(1, 3)) {
            awaitSync(head, replica);
            assertThat(DatasetSnapshot.read(replica.port())).isEqualTo(expected);
            assertThat(replica.getInfoField("unexpected_error_replies")).isEqualTo("0");
            // The digest also covers the module's values, and keys that are waiting to be removed.
            Client first = head.connect();
            Client second = replica.connect();
            advanceClockUntil(
                    "the digests agree",
                    () -> first.call("DEBUG DIGEST").equals(second.call("DEBUG DIGEST")));
        }
    }
}
