package dev.aerie.redis.replication.replica;

import dev.aerie.ae.net.Transport;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientConnector;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Makes the primary a client of this server, for CLIENT LIST, CLIENT KILL and MONITOR. The {@link
 * PrimarySocket} keeps the socket, so this transport carries nothing.
 */
final class PrimaryClient implements Transport {
    private final PrimarySocket socket;

    private PrimaryClient(PrimarySocket socket) {
        this.socket = socket;
    }

    static Client connect(ClientConnector connector, PrimarySocket socket) {
        Client client = connector.connect(new PrimaryClient(socket), socket.endpoints());
        client.setUser(null);
        client.set(Client.Mode.UNAUTHENTICATED, false);
        client.set(Client.Mode.RESTRICTED, false);
        client.set(Client.Mode.PRIMARY, true);
        return client;
    }

    @Override
    public int getHandle() {
        return socket.handle();
    }

    @Override
    public void start(Transport.Listener listener) {}

    @Override
    public int read(MemorySegment buffer, long offset, int length) {
        return 0;
    }

    @Override
    public int write(MemorySegment bytes, long offset, int length) {
        return length;
    }

    @Override
    public void setInterest(int mask) {}

    @Override
    public @Nullable IOException getError() {
        return null;
    }

    @Override
    public void shutdownOutput() {}

    @Override
    public void abort() {
        socket.close();
    }

    @Override
    public void close() {}
}
