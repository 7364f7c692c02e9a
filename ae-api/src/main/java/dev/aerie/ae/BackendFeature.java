package dev.aerie.ae;

/**
 * A capability that a backend may lack.
 *
 * @see EventLoop#supports
 */
public enum BackendFeature {
    /** {@link EventLoop#shutdownOutput} and {@link EventLoop#getSocketError}. */
    HALF_CLOSE,

    /** {@link EventLoop#abort} sends a TCP reset. Without this feature it closes normally. */
    RESET,

    /** {@link UdpSocket}. */
    UDP,

    /** The backend merges a socket's small writes of one iteration, so callers need not. */
    WRITE_COALESCING
}
