package dev.aerie.redis.core.client;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.net.Endpoints;
import dev.aerie.redis.core.net.IoThreadTransport;
import dev.aerie.redis.core.net.OutputSource;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.protocol.OutputBuffer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Moves bytes between a client's socket and its buffers. */
public final class Connection implements Transport.Listener {
    /** Bounds the time that one large reply takes from an event loop iteration. */
    private static final long MAX_BYTES_PER_ITERATION = 1 << 20;

    private final ClientConnector connector;
    private final Client client;
    private final Transport transport;
    private final Endpoints endpoints;
    private final QueryBuffer input;
    private @Nullable OutputSource outputSource;
    private final int ioThreadId;
    private long lastActiveMillis;
    private long receivedBytes;
    private long sentBytes;
    private long readCount;
    private long requestCount;
    private long pipelineCount;
    private boolean pending;
    private boolean awaitingWritable;
    private boolean resetsOnClose;
    private boolean inputEnded;

    /** Whether the last flush has left output that the socket did not accept. */
    private boolean hasBacklog;

    Connection(ClientConnector connector, Client client, Transport transport, Endpoints endpoints) {
        this.connector = connector;
        this.client = client;
        this.transport = transport;
        this.endpoints = endpoints;
        input = connector.buffers.createInput(client);
        lastActiveMillis = client.createdMillis();
        ioThreadId = transport instanceof IoThreadTransport threaded ? threaded.getIoThreadId() : 0;
    }

    public Endpoints endpoints() {
        return endpoints;
    }

    public int handle() {
        return transport.getHandle();
    }

    public int getIoThreadId() {
        return ioThreadId;
    }

    public long getReceivedBytes() {
        return receivedBytes;
    }

    public long getSentBytes() {
        return sentBytes;
    }

    public long getReadCount() {
        return readCount;
    }

    public long getRequestCount() {
        return requestCount;
    }

    /** Returns the number of batches in which the connection has had requests. */
    public long getPipelineCount() {
        return pipelineCount;
    }

    public void countRequest() {
        requestCount++;
    }

    public void countPipeline() {
        pipelineCount++;
    }

    public QueryBuffer input() {
        return input;
    }

    public @Nullable OutputSource getOutputSource() {
        return outputSource;
    }

    public void setOutputSource(OutputSource source) {
        outputSource = source;
    }

    /** How many bytes are ready to be sent. */
    public long getUnsentBytes() {
        return client.output().size() + (outputSource == null ? 0 : outputSource.getReadyBytes());
    }

    /** Returns whether any output has yet to reach the kernel. */
    public boolean hasPendingOutput() {
        return getUnsentBytes() > 0 || transport.hasUnsentOutput();
    }

    /** Returns the time of the last read or write, in {@code MonotonicClock}. */
    public long getLastActiveMillis() {
        return lastActiveMillis;
    }

    public boolean isAwaitingWritable() {
        return awaitingWritable;
    }

    public void markActive() {
        lastActiveMillis = connector.clock.cachedMillis();
    }

    @Override
    public void onReadable() {
        connector.readHandler.onReadable(client, this);
    }

    /** Reads once, and returns whether any bytes arrived. It closes the client at end of stream. */
    public boolean read() {
        if (input.capacity() > QueryBuffer.LARGE_BYTES
                && !connector.buffers.isWorthKeeping(input.capacity())) {
            input.shrinkIfOversized();
        }
        int count = input.fill(transport);
        if (count == EventLoop.CLOSED) {
            handleEndOfStream();
        } else if (count > 0) {
            readCount++;
            receivedBytes += count;
            connector.stats.countRead(ioThreadId, count);
        }
        return count > 0;
    }

    /** A client that has only closed its output still gets the replies to its earlier requests. */
    private void handleEndOfStream() {
        IOException error = transport.getError();
        if (error != null) {
            onFailure(error);
            return;
        }
        connector.log.verbose("Client closed connection " + client.address());
        if (outputSource == null && !client.output().isEmpty()) {
            inputEnded = true;
            updateInterest();
            client.closeAfterReply();
        } else {
            client.close();
        }
    }

    @Override
    public void onOpen() {
        updateInterest();
        if (!client.is(Mode.CLOSED)) {
            transport
                    .getPeerCertificate()
                    .ifPresent(certificate ->
                            connector.certificateHandler.accept(client, certificate));
        }
    }

    @Override
    public void onFailure(IOException cause) {
        connector.log.verbose(
                "The connection of client " + client.address() + " failed: " + cause.getMessage());
        client.close();
    }

    private void updateInterest() {
        transport.setInterest(
                (inputEnded ? 0 : EventLoop.READABLE)
                        | (awaitingWritable ? EventLoop.WRITABLE : 0));
    }

    @Override
    public void onWritable() {
        awaitingWritable = false;
        markPending();
    }

    /** Schedules the client's output for the flush at the end of this iteration. */
    public void markPending() {
        if (!pending) {
            pending = true;
            connector.flusher.add(this);
        }
    }

    Client getClient() {
        return client;
    }

    /** Sends at most {@code maxBytes}, and returns false if the connection is closed. */
    boolean send(long maxBytes) {
        long sent = client.output().sendTo(transport, Math.min(maxBytes, MAX_BYTES_PER_ITERATION));
        if (outputSource != null && sent >= 0 && client.output().isEmpty()) {
            long sourceBytes = outputSource.sendTo(transport, maxBytes - sent);
            sent = sourceBytes < 0 ? sourceBytes : sent + sourceBytes;
        }
        if (sent < 0) {
            client.close();
        } else if (sent > 0) {
            sentBytes += sent;
            connector.stats.countWrite(ioThreadId, sent);
            markActive();
        }
        return sent >= 0;
    }

    /** Only the {@link ReplyFlusher} may call this. */
    void flush() {
        pending = false;

        OutputBuffer output = client.output();
        if (output.blockCount() > 0 || awaitingWritable) {
            connector.buffers.checkOutputLimit(client);
        }
        if (client.is(Mode.CLOSED)) {
            return;
        }
        if (!awaitingWritable) {
            if (!send(Long.MAX_VALUE)) {
                return;
            }
            awaitingWritable = getUnsentBytes() > 0;
            hasBacklog = awaitingWritable;
            updateInterest();
        }
        if (!awaitingWritable && client.is(Mode.CLOSING)) {
            client.close();
        }
    }

    /** Disconnects a closed client at once if it is the primary, whose stream is read elsewhere. */
    public void hangUp() {
        if (client.is(Mode.PRIMARY)) {
            transport.abort();
        }
    }

    /** Closes the socket of a stopped server, with a reset if its replies are incomplete. */
    public void closeSocket() {
        if (hasPendingOutput()) {
            transport.abort();
        } else {
            transport.close();
        }
        client.close();
    }

    /** Makes the close of this connection a reset, which does not wait for the peer to read. */
    public void disableLinger() {
        resetsOnClose = true;
    }

    /** A client whose replies were dropped is reset, since lingering could not complete them. */
    void release() {
        input.release();
        if (resetsOnClose || (hasBacklog && outputSource == null)) {
            transport.abort();
        } else {
            transport.close();
        }
    }
}
