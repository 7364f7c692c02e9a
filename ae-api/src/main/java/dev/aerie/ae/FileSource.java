package dev.aerie.ae;

/**
 * A regular file that is open for {@link EventLoop#sendFile}. It has no position, so any number of
 * its loop's sockets can send from it. Closing the loop does not close it.
 *
 * @see EventLoop#openFile
 */
public interface FileSource extends AutoCloseable {
    /** Returns the size in bytes at the time the file was opened. */
    long getSize();

    /** Closes the file. Does nothing if it is already closed. */
    @Override
    void close();
}
