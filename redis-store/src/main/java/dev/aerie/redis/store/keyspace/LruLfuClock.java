package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import java.util.random.RandomGenerator;

/**
 * The 24 LRU/LFU bits of a record, for eviction. They hold either the last access time in seconds
 * (LRU), or the last access time in minutes and an 8-bit logarithmic access counter (LFU).
 */
public final class LruLfuClock {
    static final int MASK = (1 << 24) - 1;

    private static final int MAX_COUNT = 255;
    private static final int MINUTE_MASK = 0xffff;

    /** New keys start above zero, so that they are not the first to be evicted. */
    private static final int INITIAL_COUNT = 5;

    private final Setting<Integer> logFactor;
    private final Setting<Integer> decayMinutes;
    private final RandomGenerator random;
    private boolean isLfuEnabled;
    private boolean isLrmEnabled;
    private boolean isTouchEnabled = true;
    private int second;
    private int minute;

    LruLfuClock(Settings settings, RandomGenerator random) {
        this.random = random;
        logFactor =
                Setting.ofInt("lfu-log-factor", 10, 0, Integer.MAX_VALUE)
                        .summary("How slowly a key's frequency count rises with its uses.")
                        .declareIn(settings);
        decayMinutes =
                Setting.ofInt("lfu-decay-time", 1, 0, Integer.MAX_VALUE)
                        .summary("The idle minutes for which a key's frequency count drops by one.")
                        .declareIn(settings);
    }

    public void setLfuEnabled(boolean isLfuEnabled) {
        this.isLfuEnabled = isLfuEnabled;
    }

    /** While set, only a modification counts as a use. */
    public void setLrmEnabled(boolean isLrmEnabled) {
        this.isLrmEnabled = isLrmEnabled;
    }

    boolean isLrmEnabled() {
        return isLrmEnabled;
    }

    public void setTouchEnabled(boolean isTouchEnabled) {
        this.isTouchEnabled = isTouchEnabled;
    }

    void setTime(long monotonicMillis) {
        second = (int) (monotonicMillis / 1_000) & MASK;
        minute = (int) (monotonicMillis / 60_000) & MINUTE_MASK;
    }

    int getInitialStats() {
        return isLfuEnabled ? encodeLfuStats(INITIAL_COUNT) : second;
    }

    int recordAccess(int accessStats) {
        if (!isTouchEnabled || isLrmEnabled) {
            return accessStats;
        }
        return isLfuEnabled ? incrementCounter(frequency(accessStats)) : second;
    }

    private int incrementCounter(int count) {
        double inverseProbability =
                (double) Math.max(count - INITIAL_COUNT, 0) * logFactor.get() + 1;
        return encodeLfuStats(
                count < MAX_COUNT && random.nextDouble() * inverseProbability < 1
                        ? count + 1
                        : count);
    }

    int restoreStats(int accessStats, long idleSeconds, int frequency) {
        if (isLfuEnabled) {
            return frequency < 0 ? accessStats : encodeLfuStats(Math.min(frequency, MAX_COUNT));
        }
        return idleSeconds < 0 ? accessStats : (second - (int) Math.min(idleSeconds, MASK)) & MASK;
    }

    /** -1 while use is measured by frequency. */
    public long idleSeconds(int accessStats) {
        return isLfuEnabled ? -1 : (second - accessStats) & MASK;
    }

    /** -1 while use is measured by recency. */
    public int frequency(int accessStats) {
        if (!isLfuEnabled) {
            return -1;
        }
        int idleMinutes = (minute - (accessStats >>> Byte.SIZE)) & MINUTE_MASK;
        int period = decayMinutes.get();
        return Math.max((accessStats & MAX_COUNT) - (period == 0 ? 0 : idleMinutes / period), 0);
    }

    private int encodeLfuStats(int count) {
        return minute << Byte.SIZE | count;
    }
}
