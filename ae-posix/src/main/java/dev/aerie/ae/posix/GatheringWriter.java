package dev.aerie.ae.posix;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.IoVector;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/**
 * Sends an {@link IoVector} with {@code sendmsg}.
 *
 * <p>Native ranges are passed by address. A heap range has no stable address to put in an {@code
 * iovec}, so a small one is copied to the staging buffer, and a large one gets its own {@code
 * send}. Every call but the last has {@code MSG_MORE}, so the split adds no packets.
 */
final class GatheringWriter {
    private static final int MAX_COPIED_RANGE_BYTES = 16 * 1024;
    private static final int MAX_IOVEC_COUNT = 64;

    // struct msghdr and struct iovec, which are the same on x86_64 and aarch64.
    private static final long MSGHDR_BYTES = 56;
    private static final long MSGHDR_IOV = 16;
    private static final long MSGHDR_IOVLEN = 24;
    private static final long IOVEC_BYTES = 16;
    private static final long IOVEC_LENGTH = 8;

    private final Libc libc;

    /** A msghdr, followed by its iovec array. */
    private final MemorySegment message =
            Arena.ofAuto().allocate(MSGHDR_BYTES + MAX_IOVEC_COUNT * IOVEC_BYTES, Long.BYTES);

    /** The number of bytes that the iovec array describes. */
    private int messageBytes;

    GatheringWriter(Libc libc) {
        this.libc = libc;
        message.set(JAVA_LONG, MSGHDR_IOV, message.address() + MSGHDR_BYTES);
    }

    /** Returns a count, 0 or CLOSED. */
    int write(PosixSocket socket, IoVector vector) {
        try {
            return sendRanges(socket, vector);
        } finally {
            Reference.reachabilityFence(vector); // The iovec array holds only raw addresses.
        }
    }

    private int sendRanges(PosixSocket socket, IoVector vector) {
        int limit = (int) Math.min(vector.getRemainingBytes(), Libc.MAX_BYTES_PER_CALL);
        int total = 0;
        for (int index = 0; total < limit; ) {
            int maxBytes = limit - total;
            int rangeCount = fillMessage(vector, index, maxBytes);
            int length =
                    rangeCount > 0 ? messageBytes : Math.min(vector.getLength(index), maxBytes);
            int flags = Libc.MSG_NOSIGNAL | (length < maxBytes ? Libc.MSG_MORE : 0);
            int result =
                    rangeCount > 0
                            ? (int)
                                    libc.call(
                                            CFunction.SENDMSG, socket.fd, message.address(), flags)
                            : libc.send(
                                    socket.fd,
                                    vector.getSegment(index),
                                    vector.getOffset(index),
                                    length,
                                    flags);

            int count = socket.toWriteResult(result);
            if (count == EventLoop.CLOSED) {
                return total > 0 ? total : count;
            }
            total += count;
            if (count < length) {
                break;
            }
            index += Math.max(rangeCount, 1);
        }
        return total;
    }

    /**
     * Describes up to {@code maxBytes} of the ranges from {@code firstIndex} in the message, and
     * returns their number: 0 if the first is a large heap range.
     */
    private int fillMessage(IoVector vector, int firstIndex, int maxBytes) {
        int rangeCount = 0;
        int stagedBytes = 0;
        for (messageBytes = 0;
                rangeCount < MAX_IOVEC_COUNT && messageBytes < maxBytes;
                rangeCount++) {
            MemorySegment segment = vector.getSegment(firstIndex + rangeCount);
            long offset = vector.getOffset(firstIndex + rangeCount);
            int length =
                    Math.min(vector.getLength(firstIndex + rangeCount), maxBytes - messageBytes);
            long address;
            if (segment.isNative()) {
                // Throws if the arena is closed or confined to another thread.
                byte _ = segment.get(JAVA_BYTE, offset);
                address = segment.address() + offset;
            } else if (length
                    <= Math.min(MAX_COPIED_RANGE_BYTES, Libc.STAGING_BYTES - stagedBytes)) {
                MemorySegment.copy(segment, offset, libc.getStagingBuffer(), stagedBytes, length);
                address = libc.getStagingBuffer().address() + stagedBytes;
                stagedBytes += length;
            } else {
                break;
            }
            long iovec = MSGHDR_BYTES + rangeCount * IOVEC_BYTES;
            message.set(JAVA_LONG, iovec, address);
            message.set(JAVA_LONG, iovec + IOVEC_LENGTH, length);
            messageBytes += length;
        }
        message.set(JAVA_LONG, MSGHDR_IOVLEN, rangeCount);
        return rangeCount;
    }
}
