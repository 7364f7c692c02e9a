package dev.aerie.redis.core.net;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.SocketTransport;
import dev.aerie.ae.net.Transport;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Creates and counts the sockets of clients. One whose output may still be in the kernel gets a
 * lingering close, so that further input cannot reset it and cut its last reply. Thread-safe.
 */
public final class ClientSockets implements SocketTransport.Owner {
    private final AtomicInteger openCount = new AtomicInteger();
    private final AtomicInteger lingeringCount = new AtomicInteger();

    ClientSockets() {}

    Transport createTransport(EventLoop loop, int handle) {
        openCount.incrementAndGet();
        return new SocketTransport(loop, handle, this);
    }

    /** Returns the number of sockets that are not closed yet, including lingering ones. */
    public int getOpenCount() {
        return openCount.get();
    }

    /** Returns the number of sockets that have no client but still hold a descriptor. */
    public int getLingeringCount() {
        return lingeringCount.get();
    }

    @Override
    public boolean beginLinger(SocketTransport socket, boolean mayHaveUnsentOutput) {
        if (mayHaveUnsentOutput) {
            lingeringCount.incrementAndGet();
        }
        return mayHaveUnsentOutput;
    }

    @Override
    public void onClosed(SocketTransport socket, boolean hasLingered) {
        openCount.decrementAndGet();
        if (hasLingered) {
            lingeringCount.decrementAndGet();
        }
    }
}
