package dev.aerie.redis.api.host;

import org.jspecify.annotations.Nullable;

/**
 * The client on whose behalf a command runs. For a command inside a transaction, a script or {@link
 * Host#invoke}, it is the client of the outermost command.
 *
 * @param clientId as in CLIENT ID
 * @param userName the ACL user; null before authentication, and for a client without one, such as
 *     the primary or a module's timer
 * @param clientName as set by CLIENT SETNAME, or empty
 * @param address the peer's {@code ip:port} as in CLIENT LIST; empty without a socket
 */
public record Caller(
        long clientId,
        @Nullable String userName,
        String clientName,
        String address,
        Origin origin) {
    /** Where a command comes from. */
    public enum Origin {
        /** A client with a socket. */
        CONNECTION,
        /** The embedding program, or a module's timer, task or listener. */
        IN_PROCESS,
        /** The primary's replication stream, the append-only file or the crash journal. */
        REPLAY
    }
}
