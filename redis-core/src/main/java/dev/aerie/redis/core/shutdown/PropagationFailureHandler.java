package dev.aerie.redis.core.shutdown;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.FilterResult;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import java.io.IOException;

/**
 * Stops the server after a write that could not be logged. A file cannot hold later writes without
 * that one, so none may be acknowledged.
 */
final class PropagationFailureHandler {
    private static final String CAUSE = "There is no memory to log a write, so the server stops";

    private final FilterChain filters;
    private final ClientRegistry clients;
    private final Lifecycle lifecycle;
    private final Log log;

    PropagationFailureHandler(
            FilterChain filters, ClientRegistry clients, Lifecycle lifecycle, Log log) {
        this.filters = filters;
        this.clients = clients;
        this.lifecycle = lifecycle;
        this.log = log;
    }

    void abortServer() {
        filters.add(_ -> new FilterResult.Rejected("OOM " + CAUSE));
        clients.all().forEach(Client::close);
        log.warning(CAUSE + ". Its files hold every write that was acknowledged.");
        lifecycle.abort(new IOException(CAUSE));
    }
}
