package dev.aerie.bench.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/** Runs the soak load on a primary and its replica, and checks the results. */
final class SoakRun {
    /** A callback after each second of the load. */
    @FunctionalInterface
    interface SecondListener {
        void accept(int second) throws IOException;
    }

    private static final int TICKS_PER_SECOND = 10;

    /** The short TTLs of two seconds, and time for a server on a shared CPU to delete the keys. */
    private static final Duration EXPIRY_DELAY = Duration.ofSeconds(5);

    /** INFO counters that must be nonzero, which shows that the run exercised each feature. */
    private static final List<String> REQUIRED_COUNTERS =
            List.of(
                    "total_commands_processed",
                    "total_connections_received",
                    "expired_keys",
                    "expired_subkeys",
                    "evicted_keys",
                    "rdb_saves",
                    "sync_full",
                    "sync_partial_ok");

    /** About twice what the empty indexes, the script cache and the connections take. */
    private static final long MAX_RESIDUAL_BYTES = 1 << 20;

    private static final String VECTOR_FIELD = "6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2";

    private static final List<String> SETUP_COMMANDS =
            List.of(
                    "CONFIG SET maxmemory-policy allkeys-lru list-compress-depth 1",
                    "CONFIG SET repl-backlog-size 4mb repl-diskless-sync-delay 0",
                    "FT.CREATE products PREFIX 1 product: SCHEMA title TEXT color TAG price NUMERIC SORTABLE at GEO embedding VECTOR HNSW "
                            + VECTOR_FIELD,
                    "FT.CREATE articles ON JSON PREFIX 1 article: SCHEMA $.title AS title TEXT WITHSUFFIXTRIE $.tags[*] AS tags TAG $.price AS price NUMERIC $.embedding AS embedding VECTOR FLAT "
                            + VECTOR_FIELD);

    private final SoakServer primary;
    private final SoakServer replica;
    private final RandomGenerator random;
    private final CommandGenerator commandGenerator;
    private final List<ResourceSample> primarySamples = new ArrayList<>();
    private final List<ResourceSample> replicaSamples = new ArrayList<>();

    SoakRun(SoakServer primary, SoakServer replica, RandomGenerator random) throws IOException {
        this.primary = primary;
        this.replica = replica;
        this.random = random;
        commandGenerator = new CommandGenerator(random);
    }

    /** Configures the primary, creates its functions and indexes, and connects the replica. */
    void prepareServers() throws IOException {
        primary.runPipeline(SETUP_COMMANDS);
        primary.call("FUNCTION", "LOAD", CommandGenerator.FUNCTION_LIBRARY);
        replica.call("REPLICAOF", SoakServer.HOST, Integer.toString(primary.getPort()));
    }

    /** Fills the primary to maxmemory, so that later memory growth is not dataset growth. */
    void fillToMaxmemory() throws IOException {
        primary.call("CONFIG", "SET", "maxmemory", "32mb");
        long initialEvictionCount = primary.getInfoCounter("evicted_keys");
        while (primary.getInfoCounter("evicted_keys") == initialEvictionCount) {
            var writes = new ArrayList<String>();
            for (int i = 0; i < 1000; i++) {
                writes.addAll(commandGenerator.expandTemplate("SET cache:{1000000} {v2000}"));
            }
            primary.runPipeline(writes);
        }
    }

    /**
     * Runs the load, and calls {@code onSecond} with the count of elapsed seconds. Late ticks are
     * not skipped, so an overloaded machine does the same work in more time.
     */
    void runLoad(int seconds, int commandsPerSecond, SecondListener onSecond) throws IOException {
        long startNanos = System.nanoTime();
        try (var clientChurn = new ClientChurn(commandGenerator, random)) {
            for (int tick = 1; tick <= seconds * TICKS_PER_SECOND; tick++) {
                long scheduledNanos = startNanos + tick * (1_000_000_000L / TICKS_PER_SECOND);
                LockSupport.parkNanos(scheduledNanos - System.nanoTime());
                primary.runPipeline(
                        commandGenerator.generateCommands(commandsPerSecond / TICKS_PER_SECOND));
                clientChurn.replaceOldestClient(primary.getPort());
                if (tick % TICKS_PER_SECOND == 0) {
                    onSecond.accept(tick / TICKS_PER_SECOND);
                    runAdminCommands(tick / TICKS_PER_SECOND);
                }
            }
        }
    }

    /** Stops eviction, and waits until all short TTLs have expired and the replica is in sync. */
    void waitUntilQuiescent() throws IOException {
        primary.call("CONFIG", "SET", "maxmemory", "0");
        primary.waitUntil(
                "close the disconnected clients",
                () -> primary.getInfoCounter("connected_clients") == 1);
        LockSupport.parkNanos(EXPIRY_DELAY.toNanos());
        String marker = Long.toString(random.nextLong());
        primary.call("SET", "last", marker);
        replica.waitUntil(
                "apply the last write",
                () ->
                        replica.getInfoCounter("loading") == 0
                                && replica.call("GET", "last").equals(marker));
    }

    /**
     * Deletes every key, and returns a failure for each server whose memory does not return. Under
     * maxmemory, a leak that used_memory counts would only cause more evictions. A flush would also
     * drop the indexes, and their leaks.
     */
    List<String> checkResidualMemory() throws IOException {
        primary.runPipeline(List.of("SELECT 1", "FLUSHDB", "SELECT 0"));
        primary.call(
                "EVAL",
                "for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('DEL', key) end",
                "0");
        waitUntilQuiescent();
        var failures = new ArrayList<String>();
        for (SoakServer server : List.of(primary, replica)) {
            server.waitUntil(
                    "free the deleted keys",
                    () -> server.getInfoCounter("lazyfree_pending_objects") == 0);
            long residualBytes = server.getUsedMemoryWithoutLogBuffers();
            IO.println(
                    "- %s: %,d bytes used after deleting every key"
                            .formatted(server.getName(), residualBytes));
            if (residualBytes > MAX_RESIDUAL_BYTES) {
                failures.add(
                        "the %s's used memory is above %d bytes without keys"
                                .formatted(server.getName(), MAX_RESIDUAL_BYTES));
            }
        }
        return failures;
    }

    /** Prints the counters and resource summaries, and returns the failure messages. */
    List<String> printAndCheckResults() throws IOException {
        var failures = new ArrayList<String>();
        for (String counter : REQUIRED_COUNTERS) {
            long count = primary.getInfoCounter(counter);
            IO.println("- %s: %,d".formatted(counter, count));
            if (count == 0) {
                failures.add(counter + " is 0");
            }
        }
        if (replica.getInfoCounter("aof_rewrites") == 0) {
            failures.add("aof_rewrites is 0 on the replica");
        }
        if (replica.getInfoCounter("unexpected_error_replies") > 0) {
            failures.add("unexpected_error_replies is nonzero on the replica");
        }
        failures.addAll(checkResourceGrowth("primary", primarySamples));
        failures.addAll(checkResourceGrowth("replica", replicaSamples));
        return failures;
    }

    /**
     * The first third of the samples is excluded: it covers JIT compilation and collection growth.
     */
    private static List<String> checkResourceGrowth(String name, List<ResourceSample> samples) {
        int third = samples.size() / 3;
        ResourceSummary middle = ResourceSummary.of(samples.subList(third, 2 * third));
        ResourceSummary last = ResourceSummary.of(samples.subList(2 * third, samples.size()));
        IO.println("- %s: %s in the middle third; %s in the last".formatted(name, middle, last));
        return last.findIncreasesSince(middle).stream()
                .map(metric -> "the %s's %s grew".formatted(name, metric))
                .toList();
    }

    /** Samples both servers, and prints a row of the table each minute. */
    void sampleResources(int second) throws IOException {
        primarySamples.add(primary.sampleResources());
        replicaSamples.add(replica.sampleResources());
        if (second % 60 == 0) {
            IO.println(
                    "| %d | %s | %s |"
                            .formatted(
                                    second / 60,
                                    ResourceSummary.of(primarySamples.subList(second - 60, second)),
                                    ResourceSummary.of(
                                            replicaSamples.subList(second - 60, second))));
        }
    }

    private void runAdminCommands(int second) throws IOException {
        if (second % 60 == 30) {
            replica.runPipeline(List.of("BGREWRITEAOF"));
        }
        primary.runPipeline(
                switch (second % 60) {
                    case 5 -> List.of("BGSAVE SCHEDULE");
                    case 15 -> List.of("DEBUG CHANGE-REPL-ID", "CLIENT KILL TYPE replica");
                    case 20 -> List.of("FT.CREATE scanned PREFIX 1 user: SCHEMA name TEXT");
                    case 40 -> List.of("FT.SEARCH scanned *", "FT.DROPINDEX scanned");
                    case 45 -> List.of("CLIENT KILL TYPE replica");
                    case 50 -> List.of("SELECT 1", "FLUSHDB ASYNC", "SELECT 0");
                    default -> List.of();
                });
    }
}
