package dev.aerie.redis.core.client;

import dev.aerie.ae.net.Transport;
import dev.aerie.redis.core.net.Endpoints;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.log.Log;
import java.security.cert.X509Certificate;
import java.util.function.BiConsumer;

/** Creates the client of a socket, and holds the collaborators that all connections share. */
public final class ClientConnector {
    /** Reads and executes requests. */
    @FunctionalInterface
    public interface ReadHandler {
        void onReadable(Client client, Connection connection);
    }

    final ReadHandler readHandler;
    final ReplyFlusher flusher;
    final ClientBuffers buffers;
    final ServerStats stats;
    final MonotonicClock clock;
    final Log log;
    BiConsumer<Client, X509Certificate> certificateHandler = (_, _) -> {};

    private final ClientRegistry clients;

    public ClientConnector(
            ClientRegistry clients,
            ClientBuffers buffers,
            ReadHandler readHandler,
            ReplyFlusher flusher,
            ServerStats stats,
            MonotonicClock clock,
            Log log) {
        this.clients = clients;
        this.buffers = buffers;
        this.readHandler = readHandler;
        this.flusher = flusher;
        this.stats = stats;
        this.clock = clock;
        this.log = log;
    }

    /** Sets what receives the verified certificate of each TLS client, before its first command. */
    public void setCertificateHandler(BiConsumer<Client, X509Certificate> handler) {
        certificateHandler = handler;
    }

    /** Starts to serve {@code transport}, and returns its client. */
    public Client connect(Transport transport, Endpoints endpoints) {
        Client client = clients.createInternal();
        var connection = new Connection(this, client, transport, endpoints);
        client.attachConnection(connection);
        clients.addConnected(client);
        transport.start(connection);
        return client;
    }
}
