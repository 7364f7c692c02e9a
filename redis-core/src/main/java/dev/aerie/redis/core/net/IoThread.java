package dev.aerie.redis.core.net;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.log.Log;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** An I/O thread: its event loop, and its two queues to and from the command thread. */
final class IoThread {
    /** Past this many unread batches it stops reading, and TCP holds the clients back. */
    private static final int MAX_BACKLOG = 8;

    final int id;
    final EventLoop loop;
    final BatchQueue inbound;
    final BatchQueue outbound;
    private final Thread thread;
    private volatile boolean stopping;

    IoThread(int id, EventLoop loop, EventLoop commandLoop, Log log) {
        this.id = id;
        this.loop = loop;
        thread = Thread.ofPlatform().name("aerie-io-" + id).daemon().unstarted(this::run);
        Runnable deliverInbound = this::deliverInbound;
        Runnable deliverOutbound = this::deliverOutbound;
        inbound = new BatchQueue(() -> commandLoop.execute(deliverInbound), log);
        outbound =
                new BatchQueue(
                        () -> {
                            loop.execute(deliverOutbound);
                            LockSupport.unpark(thread);
                        },
                        log);
    }

    void start(Consumer<Throwable> failureHandler) {
        thread.setUncaughtExceptionHandler((_, failure) -> failureHandler.accept(failure));
        thread.start();
    }

    /** On the command thread. */
    void deliverInbound() {
        boolean mayWait = inbound.getBacklog() > 0;
        inbound.deliver();
        if (mayWait) {
            LockSupport.unpark(thread);
        }
    }

    private void deliverOutbound() {
        outbound.deliver();
    }

    private void run() {
        try (loop) {
            loop.beforeSleep(this::finishIteration);
            loop.run();
            outbound.deliver();
        }
    }

    private void finishIteration() {
        inbound.flush();
        while (inbound.getBacklog() > MAX_BACKLOG && !stopping) {
            LockSupport.park();
            outbound.deliver(); // the command thread may be waiting for a task
            inbound.flush();
        }
    }

    /** On the command thread: lets the last replies out, and waits for the thread to end. */
    void stop() {
        outbound.flush();
        stopping = true;
        loop.stop();
        LockSupport.unpark(thread);
        try {
            thread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
