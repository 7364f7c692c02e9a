package dev.aerie.redis.core.blocking;

import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Invocation;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The state of a blocked client: its call, the keys on which it blocks, and its timeout. */
final class BlockedCall implements Wait {
    static final long NO_TIMER = -1;

    final Invocation call;
    final int database;
    final Type<?> type;
    final List<Bytes> keys;
    long timerId = NO_TIMER;
    long retryTimerId = NO_TIMER;
    boolean retriesOnDeletion;

    /** The reply if the wait ends without an error and without the call running again. */
    Consumer<Reply> timeoutReply = Reply::nullArray;

    /** Runs as the continuation after a timeout, in place of {@link #timeoutReply}. */
    @Nullable Handler timeoutHandler;

    @Nullable Handler continuation;

    /** Runs if the wait ends other than by its {@link #continuation}. */
    @Nullable Runnable abandonmentListener;

    private final Runnable onRetryOnDeletion;
    private final ObjLongConsumer<BlockedCall> retryScheduler;

    BlockedCall(
            Invocation call,
            Type<?> type,
            List<Bytes> keys,
            Runnable onRetryOnDeletion,
            ObjLongConsumer<BlockedCall> retryScheduler) {
        this.call = call;
        this.database = call.client().database().index();
        this.type = type;
        this.keys = keys;
        this.onRetryOnDeletion = onRetryOnDeletion;
        this.retryScheduler = retryScheduler;
    }

    @Override
    public void retryAfter(long delayMillis) {
        retryScheduler.accept(this, delayMillis);
    }

    @Override
    public void onTimeout(Handler handler) {
        timeoutHandler = handler;
    }

    @Override
    public void replaceArgument(int index, Bytes value) {
        call.replaceArgument(index, value);
    }

    @Override
    public void retryWhenGone() {
        if (!retriesOnDeletion) {
            retriesOnDeletion = true;
            onRetryOnDeletion.run();
        }
    }
}
