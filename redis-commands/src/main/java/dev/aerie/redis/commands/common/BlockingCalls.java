package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;

/** The last step of a blocking list or sorted set command that found no data. */
public final class BlockingCalls {
    private BlockingCalls() {}

    /** Blocks on the keys, or replies with a null array inside a transaction or script. */
    public static void blockOrReplyNull(
            Call call, Reply reply, Type<?> type, int firstKey, int keyCount, long timeoutMillis) {
        if (call.canBlock()) {
            call.block(type, firstKey, keyCount, timeoutMillis);
        } else {
            reply.nullArray();
        }
    }
}
