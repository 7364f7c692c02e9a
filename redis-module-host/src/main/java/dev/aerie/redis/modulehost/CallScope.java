package dev.aerie.redis.modulehost;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The lifetime of the objects that one call passes to a module. The server reuses the underlying
 * objects, and some of them reference off-heap memory without bounds checks.
 */
final class CallScope {
    private final BooleanSupplier isInCallback;
    private final boolean belongsToCallback;
    private @Nullable Thread owner = Thread.currentThread();

    /**
     * A handler's scope is suspended while {@code isInCallback}, since the store is mid-operation.
     */
    CallScope(BooleanSupplier isInCallback) {
        this.isInCallback = isInCallback;
        belongsToCallback = isInCallback.getAsBoolean();
    }

    boolean isValid() {
        return owner == Thread.currentThread() && isInCallback.getAsBoolean() == belongsToCallback;
    }

    void checkValid() {
        if (!isValid()) {
            throw new IllegalStateException(
                    "The object was used after its call returned, on another thread, or inside a codec or observer");
        }
    }

    void end() {
        owner = null;
    }
}
