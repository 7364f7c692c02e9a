package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.NONE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * The remote end of a connection, on a JDK channel. It never blocks, so one thread drives both
 * ends.
 */
final class Peer implements AutoCloseable {
    private final SocketChannel channel;
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();
    private final ByteBuffer buffer = ByteBuffer.allocate(16 * 1024);
    private boolean endOfStream;
    private boolean wasReset;

    /** The handle of the loop's end. */
    int handle = NONE;

    Peer(SocketAddress address) throws IOException {
        channel = SocketChannel.open(address);
        channel.configureBlocking(false);
        if (address instanceof InetSocketAddress) {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
    }

    SocketChannel channel() {
        return channel;
    }

    void send(String text) {
        assertThat(trySend(ByteBuffer.wrap(text.getBytes(ISO_8859_1)))).isEqualTo(text.length());
    }

    /** Sends without blocking, and returns the byte count. */
    int trySend(ByteBuffer bytes) {
        try {
            return channel.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads all available input, and returns the total byte count. */
    int receive() {
        try {
            int count;
            while ((count = channel.read(buffer.clear())) > 0) {
                received.write(buffer.array(), 0, count);
            }
            endOfStream = count < 0;
        } catch (IOException _) {
            endOfStream = true;
            wasReset = true;
        }
        return received.size();
    }

    boolean isAtEndOfStream() {
        receive();
        return endOfStream;
    }

    /** Returns whether a read has failed, as opposed to returning EOF. */
    boolean wasReset() {
        return wasReset;
    }

    byte[] getReceivedBytes() {
        return received.toByteArray();
    }

    String getReceivedText() {
        return received.toString(ISO_8859_1);
    }

    /** Closes with a TCP reset. */
    void reset() throws IOException {
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        channel.close();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
