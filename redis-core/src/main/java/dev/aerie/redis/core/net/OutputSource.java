package dev.aerie.redis.core.net;

import dev.aerie.ae.net.buffer.SendBuffer;

/** Output that is kept elsewhere and follows a client's replies, as a replica's stream does. */
public interface OutputSource {
    /** Sends up to this many bytes, and returns the count or the drain's negative code. */
    long sendTo(SendBuffer.Drain drain, long maxBytes);

    /** How many bytes it would send if the socket accepted them. */
    long getReadyBytes();

    /** How many unsent bytes it keeps in memory. */
    long getHeldBytes();

    /** How many of them count towards the client's output limit. */
    long getLimitedBytes();
}
