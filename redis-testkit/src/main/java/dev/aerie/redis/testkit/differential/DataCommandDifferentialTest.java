package dev.aerie.redis.testkit.differential;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Also checks the side effects of a data type's commands: the keyspace events, and replication in
 * both directions. Subclasses need the replication subsystem, and so are in {@code redis-server}.
 */
public abstract class DataCommandDifferentialTest extends DifferentialTest {
    private static final int REPLICATED_COMMAND_COUNT = COMMAND_COUNT / 4;

    @Test
    protected final void keyspaceEventsMatchThePeer() throws IOException {
        assumeTrue(getPeerProgram().equals(RedisPeer.REDIS) && RedisPeer.isAtLeast("8.12"));
        var random = new SplittableRandom(SEED);
        Workload workload = workload();
        try (var servers =
                new ServerPair(
                        "aerie.seed=" + SEED,
                        RedisPeer.REDIS,
                        List.of("notify-keyspace-events KAnmocS"))) {
            servers.subscribeToKeyspaceEvents();
            for (int sent = 0; sent < COMMAND_COUNT; sent += PIPELINE_DEPTH) {
                workload.generate(random, PIPELINE_DEPTH).forEach(servers::runAndCompareEvents);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {RedisPeer.REDIS, RedisPeer.VALKEY})
    protected final void aerieAppliesWhatThePeerPropagates(String program) throws IOException {
        try (var servers = createPairForReplication(program)) {
            servers.replicateFromPeer(generateBatches());
        }
    }

    @Test
    protected final void redisAppliesWhatAeriePropagates() throws IOException {
        try (var servers = createPairForReplication(RedisPeer.REDIS)) {
            servers.replicateToPeer(generateBatches());
        }
    }

    private static ServerPair createPairForReplication(String program) throws IOException {
        return new ServerPair(
                "aerie.seed=" + SEED,
                program,
                List.of("repl-diskless-sync-delay 0", "repl-diskless-load swapdb"));
    }

    private List<List<ComparedCommand>> generateBatches() {
        var random = new SplittableRandom(SEED);
        Workload workload = workload();
        return Stream.generate(() -> workload.generate(random, PIPELINE_DEPTH))
                .limit(REPLICATED_COMMAND_COUNT / PIPELINE_DEPTH)
                .toList();
    }
}
