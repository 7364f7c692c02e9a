package dev.aerie.redis.persistence.snapshot;

import dev.aerie.ae.EventLoop;
import java.util.concurrent.RejectedExecutionException;

/** Wakes the event loop from another thread, so that its next iteration sees that thread's work. */
public final class Wakeup implements Runnable {
    private final EventLoop loop;

    public Wakeup(EventLoop loop) {
        this.loop = loop;
    }

    @Override
    public void run() {
        try {
            loop.execute(() -> {});
        } catch (RejectedExecutionException _) {
            // The server has stopped.
        }
    }
}
