package dev.aerie.redis.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.SimulatedDisk.Crash;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;

/**
 * Simulates each kind of crash before every disk operation, and restarts a server on the surviving
 * state. Each write is a transaction that increments and appends, which reveals lost, duplicated
 * and torn writes.
 */
public abstract class CrashSimulation {
    /** Where a server logs its writes. */
    public enum Mode {
        JOURNAL("no", "1000 1"),
        AOF("yes", ""),
        AOF_AND_SAVES("yes", "1000 1"),
        NONE("no", "");

        private final String appendOnly;
        private final String savePoints;

        Mode(String appendOnly, String savePoints) {
            this.appendOnly = appendOnly;
            this.savePoints = savePoints;
        }

        public String getAppendOnly() {
            return appendOnly;
        }

        public String getSavePoints() {
            return savePoints;
        }

        public String[] getSettings() {
            return new String[] {
                "appendonly " + appendOnly,
                "save '" + savePoints + "'",
                "enable-debug-command yes",
                "enable-protected-configs yes"
            };
        }
    }

    /**
     * A disk after a crash, which must recover from {@code minCount} to {@code maxCount} writes.
     */
    private record CrashImage(
            String description, SimulatedDisk disk, long minCount, long maxCount) {}

    protected final SplittableRandom random = new SplittableRandom(5);
    protected final SimulatedDisk disk = new SimulatedDisk();

    /** By the disk's content, since many crashes leave the same. */
    private final Map<Object, CrashImage> images = new LinkedHashMap<>();

    protected volatile long sentCount;
    protected volatile long loggedCount;
    protected volatile long syncedCount;
    protected boolean logsWrites = true;
    protected boolean syncsWrites;

    protected final void write(SimulatedServer server, int count) {
        for (int i = 0; i < count; i++) {
            sendTransaction(server);
            loggedCount = logsWrites ? sentCount : loggedCount;
            syncedCount = syncsWrites ? sentCount : syncedCount;
        }
    }

    protected final void sendTransaction(SimulatedServer server) {
        long index = sentCount;
        sentCount = index + 1;
        server.client.run("MULTI", "INCR count", "RPUSH log " + index);
        assertThat(server.client.call("EXEC").item(0).asLong()).isEqualTo(sentCount);
    }

    protected final void startCrashing() {
        disk.beforeChange = this::crash;
    }

    protected final void crash(String step) {
        synchronized (disk) {
            for (Crash crash : Crash.values()) {
                long minCount = Math.max(syncedCount, crash == Crash.KILL ? loggedCount : 0);
                SimulatedDisk survivor = disk.copyAfterCrash(crash, random);
                SortedMap<String, String> contents = survivor.getContents();
                contents.keySet().removeIf(name -> name.contains("temp-"));
                images.merge(
                        List.of(contents, step.startsWith("touch")),
                        new CrashImage(crash + " at " + step, survivor, minCount, sentCount),
                        (earlier, later) ->
                                later.minCount() > earlier.minCount() ? later : earlier);
            }
        }
    }

    protected final void assertRecovers(Mode... modes) throws IOException {
        crash("the end");
        assertThat(images).hasSizeGreaterThan(2);
        for (CrashImage image : images.values()) {
            for (Mode mode : modes) {
                assertRecovers(image, mode);
            }
        }
    }

    /** Restarts twice, since recovery changes files too, and the write after it must also last. */
    private void assertRecovers(CrashImage image, Mode mode) throws IOException {
        String description =
                image.description() + ", restarting as " + mode + " on " + image.disk().listNames();
        SimulatedDisk copy = image.disk().copyAfterCrash(Crash.KILL, random);
        long count;
        try {
            try (var server = new SimulatedServer(copy, mode.getSettings())) {
                count = server.client.call("INCRBY count 0").asLong();
                assertThat(count).as(description).isBetween(image.minCount(), image.maxCount());
                assertThat(server.client.call("LRANGE log 0 -1").texts())
                        .as(description)
                        .isEqualTo(LongStream.range(0, count).mapToObj(Long::toString).toList());
                server.client.run("INCR count");
                copy = copy.copyAfterCrash(Crash.KILL, random);
            }
            try (var server = new SimulatedServer(copy, mode.getSettings())) {
                assertThat(server.client.call("INCRBY count 0").asLong())
                        .as(description)
                        .isEqualTo(mode == Mode.NONE ? count : count + 1);
            }
        } catch (CompletionException e) {
            throw new AssertionError(description, e);
        }
    }
}
