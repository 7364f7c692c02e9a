package dev.aerie.ae;

import org.jspecify.annotations.Nullable;

/** The loop's state of one open handle: its kind and its file events. */
final class SocketState {
    /** Determines which operations the handle permits. */
    enum Kind {
        LISTENER,
        CONNECTING,
        CONNECTED,
        OUTPUT_SHUT_DOWN,
        UDP
    }

    Kind kind;

    /** Whether it has been watched, read or written, and so cannot be detached. */
    boolean used;

    int mask;

    /** The mask last passed to the backend. */
    int backendMask;

    @Nullable FileProc onReadable;
    @Nullable FileProc onWritable;
    long readableAfterPoll;
    long writableAfterPoll;

    /** Set while its handler runs a nested iteration, which must not dispatch or poll it. */
    boolean suspended;

    SocketState(Kind kind) {
        this.kind = kind;
        used = kind != Kind.CONNECTED;
    }

    /** Marks the socket as used, or throws if it is not a stream socket. */
    void prepareRead() {
        if (kind == Kind.UDP) {
            throw new IllegalArgumentException("The handle is a UDP socket, not a stream socket");
        }
        used = true;
    }

    /** Marks the socket as used, or throws if it must not be written. */
    void prepareWrite() {
        if (kind == Kind.OUTPUT_SHUT_DOWN) {
            throw new IllegalStateException("Cannot write after shutdownOutput");
        }
        prepareRead();
    }
}
