package dev.aerie.redis.core.runtime;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Stops a server's event loop, and releases its resources afterwards. */
public final class Lifecycle {
    private final EventLoop loop;
    private final Log log;
    private final ArrayDeque<Runnable> stopActions = new ArrayDeque<>();
    private @Nullable IOException abortCause;

    /** Takes ownership of {@code loop}, which is closed last. */
    public Lifecycle(EventLoop loop, Log log) {
        this.loop = loop;
        this.log = log;
        stopActions.push(loop::close);
    }

    /** Adds an action for {@link #releaseResources}, which runs the last added first. */
    public void onStop(Runnable action) {
        stopActions.push(action);
    }

    /** Stops the loop after the current iteration. Thread-safe. */
    public void stop() {
        loop.stop();
    }

    public boolean isStopping() {
        return loop.isStopping();
    }

    /** Stops the server with {@code cause}, after a failure from which it cannot recover. */
    public void abort(IOException cause) {
        abortCause = cause;
        stop();
    }

    public void throwIfAborted() throws IOException {
        if (abortCause != null) {
            throw abortCause;
        }
    }

    /** Runs every stop action, even if one throws. */
    public void releaseResources() {
        while (!stopActions.isEmpty()) {
            try {
                stopActions.pop().run();
            } catch (RuntimeException e) {
                log.warning("A subsystem failed to release its resources", e);
            }
        }
    }
}
