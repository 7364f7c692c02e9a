package dev.aerie.redis.core.processor;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientConnector;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.log.Log;
import java.util.HashSet;
import java.util.Set;

/**
 * Reads from clients' sockets within the limits on input, and passes the bytes to the dispatcher.
 */
public final class RequestReader implements ClientConnector.ReadHandler {
    private final RequestDispatcher dispatcher;
    private final InputLimit limit;
    private final ResumeQueue resumeQueue;
    private final EventLoop loop;
    private final Log log;

    /** The clients for which {@link #readLater} has queued a task. */
    private final Set<Client> deferredReaders = new HashSet<>();

    public RequestReader(
            RequestDispatcher dispatcher,
            InputLimit limit,
            ResumeQueue resumeQueue,
            EventLoop loop,
            Log log) {
        this.dispatcher = dispatcher;
        this.limit = limit;
        this.resumeQueue = resumeQueue;
        this.loop = loop;
        this.log = log;
    }

    @Override
    public void onReadable(Client client, Connection connection) {
        if (client.is(Client.Mode.CLOSED)) {
            return;
        }
        if (dispatcher.isInterrupted(client)) {
            readLater(client, connection); // the running command's arguments are in the buffer
            return;
        }
        dispatcher.prepareRead(connection);
        try {
            if (readOnce(client, connection)) {
                limit.checkBufferedBytes(client, connection.input());
            }
            dispatcher.dispatchInput(client, connection);
            if (connection.input().parser().getKnownBytes() > InputLimit.UNCHECKED_REQUEST_BYTES) {
                dispatcher.drain();
                limit.checkRequestBytes(client, connection.input().parser().getKnownBytes());
            }
        } catch (OutOfMemoryError _) {
            log.warning("Closing client " + client.address() + ": out of memory for its request");
            client.close();
        }
    }

    /** Runs the buffered requests of the clients in the {@link ResumeQueue}. */
    public void runResumed() {
        for (Client client; (client = resumeQueue.poll()) != null; ) {
            Connection connection = client.connection();
            if (connection != null) {
                connection.markActive();
                dispatcher.dispatchInput(client, connection);
                dispatcher.drain();
            }
        }
    }

    /** Returns whether any bytes were read. It rejects a request that is too large. */
    private boolean readOnce(Client client, Connection connection) {
        try {
            return connection.read();
        } catch (OutOfMemoryError e) {
            if (!client.isRunnable() || resumeQueue.contains(client)) {
                throw e; // the buffer may start with whole requests, which must not be skipped
            }
            dispatcher.skipRequest(client, connection);
            readLater(client, connection);
            return false;
        }
    }

    /** Reads in a task of the loop, since not every transport reports unread bytes again. */
    private void readLater(Client client, Connection connection) {
        if (deferredReaders.add(client)) {
            loop.execute(() -> {
                deferredReaders.remove(client);
                onReadable(client, connection);
            });
        }
    }
}
