package dev.aerie.redis.api.bytes;

import org.jspecify.annotations.Nullable;

/** A byte sequence on or off the heap, which a reply can copy without an intermediate array. */
public interface ByteSource {
    int length();

    /** Copies {@code count} bytes, starting at {@code from}, into {@code target}. */
    void copyTo(int from, byte[] target, int targetOffset, int count);

    /** Pins the bytes for a zero-copy reply, or returns null if they must be copied. */
    default @Nullable Loan lend() {
        return null;
    }
}
