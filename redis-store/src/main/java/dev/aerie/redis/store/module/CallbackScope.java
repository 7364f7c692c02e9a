package dev.aerie.redis.store.module;

import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.SegmentScope;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the validity of the objects that are passed to a module's codec: they work only on the
 * store's thread, while the scope is entered. Meanwhile the server rejects calls from modules.
 */
final class CallbackScope implements AutoCloseable {
    private final StoreContext context;
    private @Nullable Thread owner;
    private @Nullable SegmentScope segments;

    CallbackScope(StoreContext context) {
        this.context = context;
    }

    /** Enters the scope until {@link #close}. It can be entered again afterwards. */
    CallbackScope enter() {
        owner = Thread.currentThread();
        context.enterCallback();
        return this;
    }

    void checkEntered() {
        if (owner != Thread.currentThread()) {
            throw new IllegalStateException(
                    "This object belongs to a codec call that has returned, or to another thread");
        }
    }

    /** Returns a read-only segment that is closed with the scope. */
    MemorySegment createSegment(long address, int length) {
        if (segments == null) {
            segments = new SegmentScope(context.memory());
        }
        return segments.createView(address, length);
    }

    @Override
    public void close() {
        context.exitCallback();
        owner = null;
        if (segments != null) {
            segments.close();
            segments = null;
        }
    }
}
