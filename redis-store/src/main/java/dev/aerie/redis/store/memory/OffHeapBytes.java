package dev.aerie.redis.store.memory;

import dev.aerie.redis.api.bytes.ByteSource;
import java.util.Objects;

/** A reusable view of stored bytes, which lets a reply or a snapshot copy them directly. */
public final class OffHeapBytes implements ByteSource {
    private final Memory memory;
    private long address;
    private int length;

    public OffHeapBytes(Memory memory) {
        this.memory = memory;
    }

    /** Points the window at bytes, which must not move while it is in use. */
    public ByteSource wrap(long address, int length) {
        this.address = address;
        this.length = length;
        return this;
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public void copyTo(int from, byte[] target, int targetOffset, int count) {
        Objects.checkFromIndexSize(from, count, length);
        memory.read(address + from, target, targetOffset, count);
    }
}
