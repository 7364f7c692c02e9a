package dev.aerie.bench.client;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.ServerTimeout;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;

/**
 * A non-blocking connection that is busy-polled. Without a selector, the load generator makes fewer
 * system calls than the server, and the server's writes never have to wake a thread.
 */
public final class PollingConnection implements AutoCloseable {

    private static final int INPUT_BYTES = 256 * 1024;

    private final ByteChannel channel;
    private final ByteBuffer input;
    private final ReplyScanner replyScanner = new ReplyScanner();
    private OutputSource output = _ -> 0;

    /** Connections of one thread may share {@code input}, which keeps it in the CPU cache. */
    public PollingConnection(ByteChannel channel, ByteBuffer input) {
        this.channel = channel;
        this.input = input;
    }

    public PollingConnection(InetSocketAddress address) throws IOException {
        this(openChannel(address), newInputBuffer());
    }

    public static SocketChannel openChannel(InetSocketAddress address) throws IOException {
        var channel = SocketChannel.open(address);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.configureBlocking(false);
        return channel;
    }

    public static ByteBuffer newInputBuffer() {
        return ByteBuffer.allocateDirect(INPUT_BYTES);
    }

    /** Starts writing {@code requests}; {@link #poll} writes the remainder. */
    public void send(OutputSource requests, int commandCount) throws IOException {
        output = requests;
        replyScanner.expectReplies(commandCount);
        output.writeTo(channel);
    }

    public void send(RequestBuffer requests) throws IOException {
        send(OutputSource.of(requests.createView()), requests.getCommandCount());
    }

    /** Performs one non-blocking write and read, and returns whether any byte was transferred. */
    public boolean poll() throws IOException {
        boolean wrote = output.writeTo(channel) > 0;
        int length = read();
        replyScanner.scan(input, length);
        return wrote || length > 0;
    }

    /** Performs one non-blocking read without scanning, and returns the byte count. */
    public int read() throws IOException {
        int length = channel.read(input.clear());
        if (length < 0) {
            throw new BenchException("the server closed a connection");
        }
        return length;
    }

    public boolean hasAllReplies() {
        return replyScanner.isComplete();
    }

    public void awaitReplies() throws IOException {
        long startNanos = System.nanoTime();
        while (!hasAllReplies()) {
            if (!poll()) {
                ServerTimeout.checkElapsed(startNanos);
            }
        }
    }

    public void sendAndAwaitReplies(RequestBuffer requests) throws IOException {
        send(requests);
        awaitReplies();
    }

    public ReplyScanner getReplyScanner() {
        return replyScanner;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
