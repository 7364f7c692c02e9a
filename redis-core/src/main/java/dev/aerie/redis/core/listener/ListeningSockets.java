package dev.aerie.redis.core.listener;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.function.IntConsumer;
import org.agrona.collections.Long2LongHashMap;
import org.jspecify.annotations.Nullable;

/** The listening sockets of one loop. Accepting pauses briefly while no file descriptor is free. */
public final class ListeningSockets implements ListenerBinder {
    private static final int MAX_ACCEPTS_PER_ITERATION = 1_000;
    private static final Duration PAUSE_AFTER_ERROR = Duration.ofMillis(100);

    private final EventLoop loop;
    private final Log log;
    private final String connectionLabel;
    private final IntConsumer acceptHandler;

    /** The timer that will resume each paused listener. */
    private final Long2LongHashMap resumeTimers = new Long2LongHashMap(-1);

    private @Nullable String failure;

    /**
     * @param connectionLabel the name of a connection in log messages
     * @param acceptHandler receives the handle of each accepted socket
     */
    public ListeningSockets(
            EventLoop loop, Log log, String connectionLabel, IntConsumer acceptHandler) {
        this.loop = loop;
        this.log = log;
        this.connectionLabel = connectionLabel;
        this.acceptHandler = acceptHandler;
    }

    @Override
    public int listen(SocketAddress address, int backlog) throws IOException {
        int listener = loop.listen(address, backlog);
        startAccepting(listener);
        return listener;
    }

    @Override
    public int getPort(int listener) throws IOException {
        return ((InetSocketAddress) loop.localAddress(listener)).getPort();
    }

    @Override
    public void close(int listener) {
        loop.deleteTimeEvent(resumeTimers.remove(listener));
        loop.close(listener);
    }

    private void startAccepting(int listener) {
        loop.createFileEvent(listener, EventLoop.READABLE, (_, _) -> acceptPending(listener));
    }

    private void acceptPending(int listener) {
        try {
            for (int i = 0, handle;
                    i < MAX_ACCEPTS_PER_ITERATION
                            && (handle = loop.accept(listener)) != EventLoop.NONE;
                    i++) {
                acceptHandler.accept(handle);
            }
            if (failure != null) {
                // The first line may be missing, since a log file needs a descriptor too.
                log.warning("Accepting works again, after: " + failure);
                failure = null;
            }
        } catch (IOException e) {
            pauseAccepting(listener);
            if (failure == null) {
                failure = String.valueOf(e.getMessage());
                log.warning("Accepting " + connectionLabel + ": " + failure);
            }
        }
    }

    /** The listener stays readable, so trying again at once would spin. */
    private void pauseAccepting(int listener) {
        loop.deleteFileEvent(listener, EventLoop.READABLE);
        resumeTimers.put(
                listener,
                loop.createTimeEvent(
                        PAUSE_AFTER_ERROR,
                        _ -> {
                            resumeTimers.remove(listener);
                            startAccepting(listener);
                            return null;
                        }));
    }
}
