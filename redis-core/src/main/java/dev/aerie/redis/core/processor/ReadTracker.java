package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;

/** Client-side caching, as the command path uses it. */
public interface ReadTracker {
    /** Called after each call of a TRACKING {@code client}, also through EXEC or a script. */
    void afterCall(Invocation call, Client client);
}
