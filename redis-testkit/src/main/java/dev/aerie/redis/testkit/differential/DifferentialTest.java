package dev.aerie.redis.testkit.differential;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.aerie.redis.testkit.CommandArguments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Sends a family's random commands to Aerie and to the Redis peer, in RESP2 and RESP3, and asserts
 * equal replies and equal data. It runs with {@code -Ppeers}. The system properties {@code
 * aerie.seed} and {@code aerie.commands} set the seed and the command count of each run.
 */
@Tag("peers")
public abstract class DifferentialTest {
    static final long SEED = Long.getLong("aerie.seed", 1);
    static final int COMMAND_COUNT = Integer.getInteger("aerie.commands", 10_000);
    static final int PIPELINE_DEPTH = 250;

    protected abstract Workload workload();

    /** Returns the program whose replies are expected. */
    protected String getPeerProgram() {
        return RedisPeer.REDIS;
    }

    @TestFactory
    protected final List<DynamicTest> repliesAndDataMatchRedis() {
        Workload workload = workload();
        var seeds = new SplittableRandom(SEED);
        var tests = new ArrayList<DynamicTest>();
        for (List<String> settings : workload.configurations()) {
            for (int protocol : List.of(2, 3)) {
                String label = "aerie.seed=%d, RESP%d, %s".formatted(SEED, protocol, settings);
                SplittableRandom random = seeds.split();
                tests.add(dynamicTest(label, () -> runWorkload(label, settings, protocol, random)));
            }
        }
        return tests;
    }

    private void runWorkload(
            String label, List<String> settings, int protocol, SplittableRandom random)
            throws IOException {
        Workload workload = workload();
        try (var servers = new ServerPair(label, getPeerProgram(), settings)) {
            servers.runAndCompare(
                    List.of(
                            new ComparedCommand(
                                    CommandArguments.split("HELLO " + protocol),
                                    ReplyMatcher.KIND)));
            for (int sent = 0; sent < COMMAND_COUNT; sent += PIPELINE_DEPTH) {
                servers.runAndCompare(workload.generate(random, PIPELINE_DEPTH));
                servers.compareContents();
            }
        }
    }
}
