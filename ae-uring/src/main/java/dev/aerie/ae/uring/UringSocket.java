package dev.aerie.ae.uring;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import dev.aerie.ae.posix.Libc;
import dev.aerie.ae.posix.PosixSocket;

/** A socket, which outlives its handle for as long as it has bytes to send or operations armed. */
final class UringSocket extends PosixSocket {
    enum State {
        OPEN,
        /** Closed by the loop, with accepted bytes still to send. */
        LINGERING,
        /** Shut down, which ends its operations. Their completions are awaited. */
        SHUT_DOWN,
        /** Its descriptor is closed. */
        RELEASED
    }

    final SocketInput input;
    final SocketOutput output;
    State state = State.OPEN;
    long lingerDeadlineNanos;

    /** Whether it is in the list of sockets that the next poll examines. */
    boolean active;

    boolean isUdp;

    UringSocket(int handle, int fd, Libc libc, BufferRing buffers, SendArena sendArena) {
        super(handle, fd);
        input = new SocketInput(libc, buffers, this);
        output = new SocketOutput(libc, sendArena, this);
    }

    int getReadyEvents() {
        return interest & ((input.isReady() ? READABLE : 0) | (output.isReady() ? WRITABLE : 0));
    }

    boolean isArmed() {
        return input.isArmed() || output.isArmed();
    }
}
