package dev.aerie.redis.core.info;

/** A statistic that INFO shows and CONFIG RESETSTAT resets. Only the command thread may use it. */
public final class Counter {
    private long count;

    public Counter() {}

    public void increment() {
        count++;
    }

    public void add(long amount) {
        count += amount;
    }

    public long get() {
        return count;
    }

    public void reset() {
        count = 0;
    }
}
