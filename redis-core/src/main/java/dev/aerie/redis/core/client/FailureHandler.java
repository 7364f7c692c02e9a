package dev.aerie.redis.core.client;

import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;

/**
 * Handles an exception that is thrown outside a command handler, so that the caller can continue
 * with its next task, key or client.
 */
public final class FailureHandler {
    private final Log log;
    private final Store store;
    private final CallContext context;

    public FailureHandler(Store store, CallContext context, Log log) {
        this.log = log;
        this.store = store;
        this.context = context;
    }

    /**
     * Logs {@code failure}, at most once a minute for each {@code taskName}, since a task that runs
     * in every iteration may fail in every iteration. Closes the keys that the task left open.
     */
    public void reportFailure(String taskName, Throwable failure) {
        log.warnOnceAMinute(taskName, "The task '" + taskName + "' failed", failure);
        if (context.current() == null) {
            store.closeHandles(0);
        }
    }

    /** Closes {@code client}, whose state or output may be incomplete after {@code failure}. */
    public void closeClient(Client client, Throwable failure) {
        client.close();
        log.warning("Closing client " + client.address() + " after a failure", failure);
    }
}
