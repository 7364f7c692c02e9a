package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;

/**
 * Limits the reply of SRANDMEMBER, HRANDFIELD and ZRANDMEMBER with a negative count. Members may
 * then repeat, so neither the value's size nor the request's bounds the reply.
 */
public final class RandomReplyLimit {
    /** The minimum RESP overhead of a bulk string. */
    private static final int MIN_FRAMING_BYTES = 6;

    private long remainingBytes;

    /** Rejects a {@code count} that exceeds the limit even if all members are empty. */
    public RandomReplyLimit(Db db, long count) {
        remainingBytes = count < 0 ? db.maxStringBytes() : Long.MAX_VALUE;
        checkLimit(count >= -remainingBytes / MIN_FRAMING_BYTES);
    }

    /** Charges {@code text} against the limit, and returns it. */
    public ByteSource countElement(ByteSource text) {
        remainingBytes -= text.length() + MIN_FRAMING_BYTES;
        checkLimit(remainingBytes >= 0);
        return text;
    }

    private static void checkLimit(boolean fits) {
        if (!fits) {
            throw Errors.of("count is out of range: the reply would exceed proto-max-bulk-len");
        }
    }
}
