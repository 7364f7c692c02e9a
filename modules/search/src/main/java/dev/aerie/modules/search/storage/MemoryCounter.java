package dev.aerie.modules.search.storage;

/** The heap bytes of the structures that share it. */
public final class MemoryCounter {
    private long byteCount;

    /** Adds {@code bytes}, which are negative for a release. */
    public void add(long bytes) {
        byteCount += bytes;
    }

    public long getByteCount() {
        return byteCount;
    }
}
