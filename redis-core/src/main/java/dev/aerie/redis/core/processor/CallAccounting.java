package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.core.monitoring.CommandLogs;
import dev.aerie.redis.core.monitoring.CommandTimer;
import dev.aerie.redis.core.monitoring.Monitors;
import dev.aerie.redis.store.Database;

/** Reports each executed call to the statistics, to monitors and to client-side caching. */
public final class CallAccounting {
    private final CommandTimer timer;
    private final CommandLogs logs;
    private final CallObservers observers;
    private final Monitors monitors;
    private final ReadTracker tracker;

    public CallAccounting(
            CommandTimer timer,
            CommandLogs logs,
            CallObservers observers,
            Monitors monitors,
            ReadTracker tracker) {
        this.logs = logs;
        this.observers = observers;
        this.timer = timer;
        this.monitors = monitors;
        this.tracker = tracker;
    }

    void beginBatch() {
        timer.beginBatch();
    }

    void endBatch() {
        timer.endBatch();
    }

    /** Returns the {@code started} value for {@link #endCall}. */
    long beginCall(Invocation call, CommandEntry entry) {
        return timer.start(call, entry);
    }

    /** {@code caller} made the outermost call, and {@code call} began in {@code database}. */
    void endCall(
            Invocation call,
            CommandEntry entry,
            Client caller,
            Database database,
            long started,
            long replyBytes) {
        long nanos = timer.stop(call, entry, started);
        logs.recordSizes(call, replyBytes);
        if (observers.isActive()) {
            observers.notifyCall(call, nanos, replyBytes);
        }
        if (!call.isBlocked()) {
            caller.countCommand();
        }
        if (monitors.isActive() && !call.isRetry()) {
            monitors.feed(call, database.index());
        }
        if (caller.is(Client.Mode.TRACKING)) {
            tracker.afterCall(call, caller);
        }
    }
}
