package dev.aerie.redis.admin.hotkeys;

import dev.aerie.redis.admin.info.ProcessCpuTime;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.core.monitoring.RequestSizes;
import dev.aerie.redis.store.key.HashSlots;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The measurements from one HOTKEYS START. A call's cost is divided evenly among its keys. */
final class HotkeysSession implements CallObservers.Observer {
    /** The cost of a set of calls. */
    static final class Totals {
        long nanos;
        long netBytes;

        private void add(long callNanos, long callBytes) {
            nanos += callNanos;
            netBytes += callBytes;
        }
    }

    final HotkeysOptions options;
    long startUnixMillis;
    final HeavyHitters nanosByKey = new HeavyHitters();
    final HeavyHitters bytesByKey = new HeavyHitters();
    final Totals allCalls = new Totals();
    final Totals callsInSelectedSlots = new Totals();
    final Totals sampledCalls = new Totals();

    private final Clock clock;
    private long startNanos;
    private final ProcessCpuTime startCpuTime = ProcessCpuTime.read();
    private final SplittableRandom random = new SplittableRandom();
    private final List<Integer> keyIndexes = new ArrayList<>();

    /** Null while the session runs. */
    private @Nullable ProcessCpuTime stopCpuTime;

    private long stopNanos;
    private long overheadNanos;

    HotkeysSession(HotkeysOptions options, Clock clock) {
        this.options = options;
        this.clock = clock;
        startUnixMillis = clock.unixMillis();
        startNanos = clock.nanoTime();
    }

    boolean isActive() {
        return stopCpuTime == null;
    }

    void stop() {
        stopNanos = clock.nanoTime();
        stopCpuTime = ProcessCpuTime.read();
    }

    /** For tests: moves the start {@code millis} into the past. */
    void shiftStart(long millis) {
        startUnixMillis -= millis;
        startNanos -= TimeUnit.MILLISECONDS.toNanos(millis);
    }

    long getDurationMillis() {
        return ((isActive() ? clock.nanoTime() : stopNanos) - startNanos) / 1_000_000;
    }

    /** Returns the processor time of the whole process during the session. */
    ProcessCpuTime getCpuTime() {
        return Objects.requireNonNullElseGet(stopCpuTime, ProcessCpuTime::read).minus(startCpuTime);
    }

    /** Returns the time spent on updating the counters of keys. */
    long getOverheadMillis() {
        return overheadNanos / 1_000_000;
    }

    @Override
    public void onCall(Invocation call, long nanos, long replyBytes) {
        // The calls of a script or a module count for the keys of the outer call.
        if (call.isBlocked() || (call.isNested() && call.client().connection() == null)) {
            return;
        }
        keyIndexes.clear();
        call.command().keyFinder().findKeys(call, (index, _) -> keyIndexes.add(index));
        if (keyIndexes.isEmpty()) {
            return;
        }
        long netBytes = RequestSizes.getRespBytes(call) + replyBytes;
        allCalls.add(nanos, netBytes);
        if (options.slots == null
                || options.slots.get(HashSlots.of(call.arg(keyIndexes.getFirst())))) {
            callsInSelectedSlots.add(nanos, netBytes);
            if (random.nextInt(options.sampleRatio) == 0) {
                sampledCalls.add(nanos, netBytes);
                addToKeys(call, nanos / keyIndexes.size(), netBytes / keyIndexes.size());
            }
        }
    }

    private void addToKeys(Invocation call, long nanosPerKey, long bytesPerKey) {
        long updateStartNanos = clock.nanoTime();
        for (int i = 0; i < keyIndexes.size(); i++) {
            Bytes key = call.arg(keyIndexes.get(i));
            if (options.tracksCpu) {
                nanosByKey.add(key, nanosPerKey);
            }
            if (options.tracksNet) {
                bytesByKey.add(key, bytesPerKey);
            }
        }
        overheadNanos += clock.nanoTime() - updateStartNanos;
    }
}
