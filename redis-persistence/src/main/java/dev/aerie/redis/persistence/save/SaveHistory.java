package dev.aerie.redis.persistence.save;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.MonotonicClock;

/** The times of the last saves, and the number of changes since. */
public final class SaveHistory {
    private final WriteCounter writeCounter;
    private final Clock clock;
    private final MonotonicClock monotonicClock;
    private final Counter saveCount;
    private long savedWriteCount;
    private long lastSaveUnixMillis;
    private long lastSaveMillis;
    private long backgroundStartMillis;
    private long lastBackgroundSeconds = -1;

    public SaveHistory(
            WriteCounter writeCounter,
            Clock clock,
            MonotonicClock monotonicClock,
            InfoRegistry info) {
        this.writeCounter = writeCounter;
        this.clock = clock;
        this.monotonicClock = monotonicClock;

        saveCount = info.counter("persistence", "rdb_saves");
        recordSaveTime();
    }

    long getChangeCount() {
        return writeCounter.get() - savedWriteCount;
    }

    /** Records that the data equals the RDB file's. */
    void markUnchanged() {
        savedWriteCount = writeCounter.get();
    }

    long getLastSaveUnixSeconds() {
        return lastSaveUnixMillis / 1_000;
    }

    long getMillisSinceSave() {
        return monotonicClock.millis() - lastSaveMillis;
    }

    long getMillisSinceBackgroundStart() {
        return monotonicClock.millis() - backgroundStartMillis;
    }

    void recordBackgroundStart() {
        backgroundStartMillis = monotonicClock.millis();
    }

    void recordBackgroundEnd() {
        lastBackgroundSeconds = getMillisSinceBackgroundStart() / 1_000;
    }

    /** Counts a save at its snapshot instant, and returns the value for {@link #recordSuccess}. */
    long recordSnapshot() {
        saveCount.increment();
        return writeCounter.get();
    }

    void recordSuccess(long writeCountAtSnapshot) {
        savedWriteCount = writeCountAtSnapshot;
        recordSaveTime();
    }

    private void recordSaveTime() {
        lastSaveUnixMillis = clock.unixMillis();
        lastSaveMillis = monotonicClock.millis();
    }

    void addInfoFields(InfoFields fields, boolean isSaving) {
        fields.add("rdb_changes_since_last_save", getChangeCount())
                .add("rdb_last_save_time", getLastSaveUnixSeconds())
                .add("rdb_last_bgsave_time_sec", lastBackgroundSeconds)
                .add(
                        "rdb_current_bgsave_time_sec",
                        isSaving ? getMillisSinceBackgroundStart() / 1_000 : -1);
    }
}
