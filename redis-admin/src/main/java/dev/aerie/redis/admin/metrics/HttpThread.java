package dev.aerie.redis.admin.metrics;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import dev.aerie.redis.core.listener.ListeningSockets;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketAddress;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** The loop of the metrics port. It has a thread, so it answers while a command is running. */
final class HttpThread implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 16;

    private final EventLoop loop;
    private final HttpRoutes routes;
    private final ListeningSockets sockets;
    private final SequencedSet<HttpExchange> openExchanges = new LinkedHashSet<>();
    private final CompletableFuture<Void> termination;

    HttpThread(EventLoop commandLoop, HttpRoutes routes, Log log) throws IOException {
        this.routes = routes;
        loop =
                EventLoop.open(
                        LoopOptions.defaults()
                                .withBackend(commandLoop.backendName())
                                .withSetSize(commandLoop.setSize())
                                .withErrorHandler(error ->
                                        log.warnOnceAMinute(
                                                "metrics", "A metrics request failed", error)));
        sockets = new ListeningSockets(loop, log, "metrics connection", this::accept);
        termination =
                CompletableFuture.runAsync(
                        loop::run, Thread.ofPlatform().name("aerie-metrics")::start);
    }

    int listen(SocketAddress address, int backlog) throws IOException {
        return callOnLoop(() -> sockets.listen(address, backlog));
    }

    int getPort(int listener) throws IOException {
        return callOnLoop(() -> sockets.getPort(listener));
    }

    void closeListener(int listener) throws IOException {
        callOnLoop(() -> {
            sockets.close(listener);
            return listener;
        });
    }

    /** At the limit the oldest connection is closed, so that idle ones cannot block a probe. */
    private void accept(int handle) {
        if (handle >= loop.maxSetSize()) {
            loop.close(handle);
            return;
        }
        loop.resize(Math.max(loop.setSize(), handle + 1));
        new HttpExchange(loop, handle, routes, openExchanges).start();
        if (openExchanges.size() > MAX_CONNECTIONS) {
            openExchanges.getFirst().close();
        }
    }

    private int callOnLoop(Callable<Integer> call) throws IOException {
        var task = new FutureTask<>(call);
        loop.execute(task);
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    @Override
    public void close() {
        loop.stop();
        termination.join();
        loop.close();
    }
}
