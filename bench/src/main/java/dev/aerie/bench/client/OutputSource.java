package dev.aerie.bench.client;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;

/** Pending output of a connection. */
@FunctionalInterface
public interface OutputSource {
    /** Writes as many remaining bytes as {@code socket} accepts, and returns the byte count. */
    int writeTo(WritableByteChannel socket) throws IOException;

    /** Returns a source of the remaining bytes of {@code window}. */
    static OutputSource of(ByteBuffer window) {
        return socket -> window.hasRemaining() ? socket.write(window) : 0;
    }

    /**
     * Returns a zero-copy source of {@code file}, from the position of {@code window} to its limit.
     */
    static OutputSource of(ByteBuffer window, FileChannel file) {
        return socket -> {
            if (!window.hasRemaining()) {
                return 0;
            }
            int written = (int) file.transferTo(window.position(), window.remaining(), socket);
            window.position(window.position() + written);
            return written;
        };
    }
}
