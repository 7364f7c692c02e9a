package dev.aerie.ae.net.buffer;

import java.lang.foreign.MemorySegment;

/** An I/O buffer: a byte array and a {@link MemorySegment} view of it. */
public final class Chunk {
    /** The size of the chunks that are pooled. */
    public static final int POOLED_BYTES = 64 * 1024;

    public static final Chunk EMPTY = new Chunk(0);

    private final byte[] array;
    private final MemorySegment segment;

    public Chunk(int capacity) {
        array = new byte[capacity];
        segment = MemorySegment.ofArray(array);
    }

    public byte[] array() {
        return array;
    }

    public MemorySegment segment() {
        return segment;
    }

    public int capacity() {
        return array.length;
    }
}
