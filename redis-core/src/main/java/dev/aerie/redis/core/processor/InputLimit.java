package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.net.QueryBuffer;

/** The limits on what a client may send, as the command path uses them. */
public interface InputLimit {
    /** A request of at most this size needs no {@link #checkRequestBytes}. */
    long UNCHECKED_REQUEST_BYTES = 128 << 10;

    /** Closes {@code client} if too much of what it has sent is waiting in {@code input}. */
    void checkBufferedBytes(Client client, QueryBuffer input);

    /** Closes {@code client} if a request that declares {@code requestBytes} could never fit. */
    void checkRequestBytes(Client client, long requestBytes);
}
