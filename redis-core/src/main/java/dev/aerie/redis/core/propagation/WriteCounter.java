package dev.aerie.redis.core.propagation;

/** Counts the changes that commands have made since the server started: Redis's {@code dirty}. */
public final class WriteCounter {
    private long count;

    public long get() {
        return count;
    }

    public void add(long writeCount) {
        count += writeCount;
    }
}
