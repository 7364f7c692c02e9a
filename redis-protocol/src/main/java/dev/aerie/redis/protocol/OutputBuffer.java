package dev.aerie.redis.protocol;

import dev.aerie.ae.net.buffer.Chunk;
import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Loan;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A client's output buffer. A long string is pinned in the store until it is sent, and not copied.
 */
public final class OutputBuffer extends SendBuffer {
    /** The stored strings that the unsent replies pin; null until the first. */
    private @Nullable Set<Loan> loans;

    private boolean pinsValues = true;

    /** Calls {@code beforeBlock} whenever the buffer is about to take another chunk. */
    public OutputBuffer(ChunkPool pool, Runnable beforeBlock) {
        super(pool, beforeBlock);
    }

    /** Empties the buffer, for a client that has no socket to send it to. */
    public Bytes takeAll() {
        var taken = new BytesBuilder();
        sendTo(
                (bytes, offset, length) -> {
                    int at = taken.extend(length);
                    MemorySegment.copy(
                            bytes, ValueLayout.JAVA_BYTE, offset, taken.array(), at, length);
                    return length;
                },
                Long.MAX_VALUE);
        return taken;
    }

    /** Sets whether long strings are pinned, or copied like short ones. */
    public void setPinsValues(boolean pinsValues) {
        this.pinsValues = pinsValues;
    }

    /** Returns the size of the strings that are sent from the store without a copy. */
    public long getPinnedBytes() {
        return capacity() - chunkBytes();
    }

    /** Returns the part of {@link #getPinnedBytes} that no key refers to any more. */
    public long getOrphanedBytes() {
        return loans == null
                ? 0
                : loans.stream()
                        .filter(Loan::isOrphaned)
                        .mapToLong(loan -> loan.bytes().byteSize())
                        .sum();
    }

    private void appendPinned(Loan loan) {
        if (loans == null) {
            loans = new HashSet<>();
        }
        Set<Loan> openLoans = loans;
        openLoans.add(loan);
        appendInPlace(
                loan.bytes(),
                () -> {
                    openLoans.remove(loan);
                    loan.close();
                });
    }

    void append(ByteSource bytes) {
        int length = bytes.length();
        Loan loan = length >= Chunk.POOLED_BYTES && pinsValues ? bytes.lend() : null;
        if (loan != null) {
            appendPinned(loan);
            return;
        }
        for (int copiedBytes = 0; copiedBytes < length; ) {
            int count = makeRoom(length - copiedBytes);
            bytes.copyTo(copiedBytes, array(), position(), count);
            advanceTo(position() + count);
            copiedBytes += count;
        }
    }
}
