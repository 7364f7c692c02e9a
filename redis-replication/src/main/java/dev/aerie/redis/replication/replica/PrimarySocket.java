package dev.aerie.redis.replication.replica;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.SocketTransport;
import dev.aerie.ae.net.Transport;
import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.redis.core.net.Endpoints;
import dev.aerie.redis.protocol.OutputBuffer;
import dev.aerie.redis.protocol.RespWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The socket to the primary. It only buffers bytes, so it is safe in a nested event loop iteration.
 */
public final class PrimarySocket implements Transport.Listener {
    private static final int NO_HANDLE = -1;

    private final PrimaryConnector connector;

    private final PrimaryInputBuffer input = new PrimaryInputBuffer();
    private final OutputBuffer output = new OutputBuffer(new ChunkPool(), () -> {});
    private final RespWriter writer = new RespWriter(output, _ -> {});
    private @Nullable Transport transport;
    private @Nullable Endpoints endpoints;
    private @Nullable IOException failure;
    private int handle = NO_HANDLE;
    private boolean closed;
    private boolean readPaused;
    private long lastReadNanos;

    /** Resolves the host on another thread, and then connects. */
    PrimarySocket(PrimaryConnector connector, PrimaryAddress address, int attempt) {
        this.connector = connector;
        lastReadNanos = connector.clock.nanoTime();
        Thread.ofPlatform()
                .daemon()
                .name("aerie-lookup")
                .start(() -> resolveHost(address, attempt));
    }

    /** Each {@code attempt} uses the next IP address of the host. */
    private void resolveHost(PrimaryAddress address, int attempt) {
        Runnable next;
        try {
            InetAddress[] found = InetAddress.getAllByName(address.host());
            next =
                    () ->
                            connect(
                                    new InetSocketAddress(
                                            found[Math.floorMod(attempt, found.length)],
                                            address.port()));
        } catch (UnknownHostException e) {
            next = () -> fail(e);
        }
        try {
            connector.loop.execute(next);
        } catch (RejectedExecutionException _) {
            // The server has stopped.
        }
    }

    private void connect(InetSocketAddress remote) {
        if (closed) {
            return;
        }
        try {
            handle = connector.dialer.connect(remote);
            connector.loop.createFileEvent(
                    handle, EventLoop.WRITABLE, (_, _) -> onConnected(remote));
        } catch (IOException e) {
            fail(e);
        } catch (IndexOutOfBoundsException e) {
            fail(new IOException("The socket's descriptor exceeds the event loop's set size", e));
        }
    }

    private void onConnected(InetSocketAddress remote) {
        EventLoop loop = connector.loop;
        try {
            loop.deleteFileEvent(handle, EventLoop.WRITABLE);
            loop.finishConnect(handle);
            loop.setNoDelay(handle, true);
            endpoints = new Endpoints(loop.localAddress(handle), remote);
            var socket = new SocketTransport(loop, handle, SocketTransport.Owner.NO_LINGER);
            transport = connector.tls.securesReplication() ? connector.tls.connect(socket) : socket;
            transport.start(this);
        } catch (IOException e) {
            fail(e);
        }
    }

    public PrimaryInputBuffer input() {
        return input;
    }

    public boolean isConnected() {
        return endpoints != null;
    }

    Endpoints endpoints() {
        return Objects.requireNonNull(endpoints);
    }

    int handle() {
        return handle;
    }

    /** Returns the error that has closed the socket, or null. Buffered input is still valid. */
    public @Nullable IOException failure() {
        return failure;
    }

    public long getIdleNanos() {
        return connector.clock.nanoTime() - lastReadNanos;
    }

    /** Applies back pressure while the input buffer holds enough for the next iteration. */
    public void setReadPaused(boolean readPaused) {
        this.readPaused = readPaused;
        if (readPaused) {
            lastReadNanos = connector.clock.nanoTime();
        }
    }

    public void sendCommand(String... arguments) {
        writer.array(arguments.length);
        for (String word : arguments) {
            writer.bulk(word);
        }
        onWritable();
    }

    @Override
    public void onOpen() {
        onWritable();
    }

    @Override
    public void onFailure(IOException cause) {
        fail(cause);
    }

    @Override
    public void onReadable() {
        // In a script's nested iteration no input is consumed, and an unread socket would spin the
        // loop.
        if (transport == null || (readPaused && connector.context.current() == null)) {
            return;
        }
        try {
            int count = input.fill(transport);
            if (count == EventLoop.CLOSED) {
                throw new IOException("The connection was closed");
            }
            if (count > 0) {
                lastReadNanos = connector.clock.nanoTime();
                connector.receivedBytes.add(count);
                connector.stats.countRead(0, count);
            }
        } catch (IOException e) {
            fail(e);
        } catch (OutOfMemoryError e) {
            fail(new IOException("Out of heap memory for the replication stream", e));
        }
    }

    @Override
    public void onWritable() {
        if (transport != null) {
            // After a failed write, reading finds the end, and first whatever was sent before it.
            boolean isBlocked = output.sendTo(transport, Long.MAX_VALUE) >= 0 && !output.isEmpty();
            transport.setInterest(EventLoop.READABLE | (isBlocked ? EventLoop.WRITABLE : 0));
        }
    }

    void fail(IOException cause) {
        if (failure == null) {
            failure = cause;
        }
        close();
    }

    public void close() {
        if (transport != null) {
            transport.close();
        } else if (!closed && handle != NO_HANDLE) {
            connector.loop.close(handle);
        }
        transport = null;
        closed = true;
    }
}
