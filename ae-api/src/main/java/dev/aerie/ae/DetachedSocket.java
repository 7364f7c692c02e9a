package dev.aerie.ae;

/**
 * An accepted connection that belongs to no loop. It may be passed to another thread.
 *
 * @see EventLoop#detach
 */
public interface DetachedSocket extends AutoCloseable {
    /** Closes the connection, unless a loop has adopted it. */
    @Override
    void close();
}
