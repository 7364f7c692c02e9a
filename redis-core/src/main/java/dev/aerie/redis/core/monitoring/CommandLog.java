package dev.aerie.redis.core.monitoring;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import java.util.ArrayDeque;
import java.util.List;

/** The latest calls whose duration, request size or reply size reached a threshold. */
final class CommandLog {
    /** What is kept of a call. {@code argumentCount} is that of the call, before abridging. */
    record LoggedCall(
            long unixSeconds,
            List<Bytes> arguments,
            int argumentCount,
            String address,
            String clientName) {}

    /**
     * @param value the duration in microseconds, or the size in bytes
     * @param cpuMicros the processor time of a slow call, or 0 if it was not measured
     */
    record Entry(long id, LoggedCall call, long value, long cpuMicros) {}

    private final ArrayDeque<Entry> newestFirst = new ArrayDeque<>();
    private final Setting<Long> maxLength;
    private long nextId;

    CommandLog(Setting<Long> maxLength) {
        this.maxLength = maxLength;
    }

    boolean isEnabled() {
        return maxLength.get() > 0;
    }

    void add(LoggedCall call, long value, long cpuMicros) {
        newestFirst.addFirst(new Entry(nextId++, call, value, cpuMicros));
        while (newestFirst.size() > maxLength.get()) {
            newestFirst.removeLast();
        }
    }

    /** Returns up to {@code count} entries, newest first; all if {@code count} is negative. */
    List<Entry> getLatest(long count) {
        return newestFirst.stream().limit(count < 0 ? Long.MAX_VALUE : count).toList();
    }

    int size() {
        return newestFirst.size();
    }

    void clear() {
        newestFirst.clear();
    }
}
