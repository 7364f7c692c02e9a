package dev.aerie.redis.core.net;

import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import dev.aerie.ae.net.Transport;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/**
 * Assigns clients' sockets to the command thread's event loop or, with {@code io-threads}, to I/O
 * threads that accept, read, parse, encrypt and write for it.
 */
public final class IoThreads {
    public static final int MAX_THREADS = 128;

    /** Work on the accepting loop. */
    public interface Task<T> {
        T run() throws IOException;
    }

    private final Log log;
    private final Lifecycle lifecycle;
    private final EventLoop commandLoop;
    private final List<IoThread> threads = new ArrayList<>();
    private final ClientSockets clientSockets = new ClientSockets();
    private int nextThreadIndex;

    public IoThreads(
            EventLoop commandLoop,
            Lifecycle lifecycle,
            Clock clock,
            SettingRegistry settings,
            InfoRegistry info,
            Log log) {
        this.log = log;
        this.commandLoop = commandLoop;
        this.lifecycle = lifecycle;
        int count =
                Setting.ofInt("io-threads", 1, 1, MAX_THREADS)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary(
                                "With 2 or more, that many threads serve the sockets, and one more runs the commands.")
                        .declareIn(settings)
                        .get();
        LoopOptions options =
                LoopOptions.defaults()
                        .withBackend(commandLoop.backendName())
                        .withClock(clock::nanoTime)
                        .withErrorHandler(error -> log.warning("An event handler failed", error));
        for (int threadId = 1; count > 1 && threadId <= count; threadId++) {
            var thread = new IoThread(threadId, open(options), commandLoop, log);
            threads.add(thread);
            thread.start(failure -> commandLoop.execute(() -> abort(failure)));
            lifecycle.onStop(thread::stop);
        }
        info.section(
                "server", fields -> fields.add("io_threads_active", threads.isEmpty() ? 0 : 1));
    }

    /** Its clients would otherwise wait for ever. */
    private void abort(Throwable failure) {
        log.warning("An I/O thread has failed", failure);
        lifecycle.abort(new IOException("An I/O thread has failed: " + failure, failure));
    }

    private static EventLoop open(LoopOptions options) {
        try {
            return EventLoop.open(options);
        } catch (IOException e) {
            throw new ConfigException("Cannot start an I/O thread: " + e.getMessage());
        }
    }

    /** Returns the number of I/O threads, whose IDs count from 1. */
    public int getThreadCount() {
        return threads.size();
    }

    public ClientSockets getClientSockets() {
        return clientSockets;
    }

    public EventLoop getCommandLoop() {
        return commandLoop;
    }

    public EventLoop getAcceptingLoop() {
        return threads.isEmpty() ? commandLoop : threads.getFirst().loop;
    }

    /** From the command thread: runs a task on the accepting loop, and waits for its result. */
    public <T> T runOnAcceptingLoop(Task<T> task) throws IOException {
        if (threads.isEmpty()) {
            return task.run();
        }
        var result = new CompletableFuture<T>();
        threads.getFirst()
                .outbound
                .send(() -> {
                    try {
                        result.complete(task.run());
                    } catch (IOException | RuntimeException e) {
                        result.completeExceptionally(e);
                    }
                });
        flush();
        try {
            return result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e;
        }
    }

    /** From the accepting loop: gives the command thread a transport for a socket just accepted. */
    public void assignSocket(
            int handle, Transport.Factory wrapper, Consumer<Transport> transportHandler) {
        if (threads.isEmpty()) {
            transportHandler.accept(
                    wrapper.wrap(commandLoop, clientSockets.createTransport(commandLoop, handle)));
            return;
        }
        DetachedSocket socket = getAcceptingLoop().detach(handle);
        threads.getFirst()
                .inbound
                .send(() -> {
                    nextThreadIndex = (nextThreadIndex + 1) % threads.size();
                    transportHandler.accept(
                            new IoThreadTransport(
                                    commandLoop,
                                    threads.get(nextThreadIndex),
                                    socket,
                                    wrapper,
                                    clientSockets));
                });
    }

    /**
     * Takes what the threads have read. Only a nested iteration needs this, since it runs no tasks.
     */
    public void deliverInbound() {
        threads.forEach(IoThread::deliverInbound);
    }

    public void flush() {
        for (int i = 0; i < threads.size(); i++) {
            threads.get(i).outbound.flush();
        }
    }
}
