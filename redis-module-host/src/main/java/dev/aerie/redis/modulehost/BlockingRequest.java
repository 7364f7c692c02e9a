package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A handler's request to block. It is applied after the handler has returned, so that an exception
 * cannot leave a client both answered and blocked.
 */
final class BlockingRequest implements Wait {
    private final CallScope scope;
    private final Supplier<Wait> blocker;
    private Consumer<Wait> adjustments = _ -> {};

    BlockingRequest(CallScope scope, Supplier<Wait> blocker) {
        this.scope = scope;
        this.blocker = blocker;
    }

    void begin() {
        adjustments.accept(blocker.get());
    }

    @Override
    public void replaceArgument(int index, Bytes value) {
        Bytes copy = value.copy();
        addAdjustment(wait -> wait.replaceArgument(index, copy));
    }

    @Override
    public void retryWhenGone() {
        addAdjustment(Wait::retryWhenGone);
    }

    @Override
    public void retryAfter(long delayMillis) {
        addAdjustment(wait -> wait.retryAfter(delayMillis));
    }

    @Override
    public void onTimeout(Handler handler) {
        addAdjustment(wait -> wait.onTimeout(handler));
    }

    private void addAdjustment(Consumer<Wait> adjustment) {
        scope.checkValid();
        adjustments = adjustments.andThen(adjustment);
    }
}
