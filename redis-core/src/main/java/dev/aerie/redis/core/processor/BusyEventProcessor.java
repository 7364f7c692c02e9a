package dev.aerie.redis.core.processor;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ReplyFlusher;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Serves other clients in the middle of a slow script, in a nested iteration of the event loop, as
 * Redis's {@code processEventsWhileBlocked} does.
 */
public final class BusyEventProcessor {
    private final RequestDispatcher dispatcher;
    private final FilterChain filters;
    private final ReplyFlusher flusher;
    private final CallContext context;
    private final Store store;
    private final EventLoop loop;
    private final List<Runnable> transportTasks = new ArrayList<>();
    private @Nullable String busyError;

    /** {@code runTransportTasks} stands in for the loop's tasks, which a nested iteration skips. */
    public BusyEventProcessor(
            RequestDispatcher dispatcher,
            FilterChain filters,
            ReplyFlusher flusher,
            CallContext context,
            Store store,
            EventLoop loop,
            Runnable runTransportTasks) {
        this.dispatcher = dispatcher;
        this.filters = filters;
        this.flusher = flusher;
        this.context = context;
        this.store = store;
        this.loop = loop;
        transportTasks.add(runTransportTasks);
    }

    /** Adds a {@code task} that each nested iteration runs, for a transport without a socket. */
    public void addTransportTask(Runnable task) {
        transportTasks.add(task);
    }

    /** Returns the error of the running {@link #processEvents}, or null outside one. */
    public @Nullable String getBusyError() {
        return busyError;
    }

    /** Runs one nested iteration. Commands without {@link Flag#ALLOW_BUSY} get {@code error}. */
    public void processEvents(String error) {
        var rejection = new FilterResult.Rejected(error);
        CommandFilter filter =
                call -> call.entry().has(Flag.ALLOW_BUSY) ? FilterResult.ACCEPTED : rejection;
        Client busyClient = context.runningClient();
        long frozenMillis = store.database(0).now();
        busyError = error;
        filters.add(filter);
        try {
            dispatcher.interruptBatch(
                    busyClient,
                    () -> {
                        loop.processEvents(EventLoop.FILE_EVENTS | EventLoop.DONT_WAIT);
                        transportTasks.forEach(Runnable::run);
                        dispatcher.drain();
                        flusher.flushExcept(busyClient);
                    });
        } finally {
            busyError = null;
            filters.remove(filter);
            context.setRunningClient(busyClient);
            store.setTouchEnabled(busyClient == null || !busyClient.is(Client.Mode.NO_TOUCH));
            store.setTime(frozenMillis);
        }
    }
}
