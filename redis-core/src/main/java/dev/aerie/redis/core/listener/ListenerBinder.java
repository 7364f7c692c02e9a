package dev.aerie.redis.core.listener;

import java.io.IOException;
import java.net.SocketAddress;

/** Opens and closes the listening sockets of one port, and accepts their connections. */
public interface ListenerBinder {
    /** Listens and starts to accept, and returns the listener's handle. */
    int listen(SocketAddress address, int backlog) throws IOException;

    int getPort(int listener) throws IOException;

    void close(int listener) throws IOException;
}
