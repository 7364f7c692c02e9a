package dev.aerie.ae.net;

import static dev.aerie.ae.EventLoop.NONE;
import static dev.aerie.ae.EventLoop.READABLE;

import dev.aerie.ae.EventLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** The listener of a server. It runs on the first loop, and assigns sockets round-robin. */
final class Acceptor {
    private static final int BACKLOG = 1024;
    private static final int MAX_ACCEPTS_PER_ITERATION = 256;
    private static final Duration RETRY_DELAY = Duration.ofMillis(100);

    private final List<ServerLoop> serverLoops;
    private final EventLoop loop;
    private final int listener;
    private final int port;
    private int nextLoopIndex;
    private long retryTimerId = NONE;

    Acceptor(InetSocketAddress address, List<ServerLoop> serverLoops) throws IOException {
        this.serverLoops = serverLoops;
        loop = serverLoops.getFirst().getLoop();
        listener = loop.listen(address, BACKLOG);
        port = ((InetSocketAddress) loop.localAddress(listener)).getPort();
        watchListener();
    }

    int getPort() {
        return port;
    }

    void close() {
        loop.deleteTimeEvent(retryTimerId);
        loop.close(listener);
    }

    private void watchListener() {
        loop.createFileEvent(listener, READABLE, (_, _) -> acceptConnections());
    }

    private void acceptConnections() throws IOException {
        try {
            for (int i = 0, handle;
                    i < MAX_ACCEPTS_PER_ITERATION && (handle = loop.accept(listener)) >= 0;
                    i++) {
                serverLoops.get(nextLoopIndex).assignSocket(loop.detach(handle));
                nextLoopIndex = (nextLoopIndex + 1) % serverLoops.size();
            }
        } catch (IOException outOfDescriptors) {
            // The listener stays readable, and would keep the loop spinning.
            loop.deleteFileEvent(listener, READABLE);
            retryTimerId =
                    loop.createTimeEvent(
                            RETRY_DELAY,
                            _ -> {
                                watchListener();
                                return null;
                            });
            throw outOfDescriptors;
        }
    }
}
