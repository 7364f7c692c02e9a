package dev.aerie.fuzz.harness;

import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.BackendProvider;
import dev.aerie.ae.spi.ReadyList;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;

/** An event loop backend with in-memory sockets. Instead of sleeping, it runs a callback. */
public final class MemoryBackend implements Backend {
    /** The backend of the loop that is being opened. */
    static final ScopedValue<MemoryBackend> OPENING = ScopedValue.newInstance();

    private static final SocketAddress PEER =
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 50_000);

    /** The only provider on the class path. */
    public static final class Provider implements BackendProvider {
        public Provider() {}

        @Override
        public String name() {
            return "memory";
        }

        @Override
        public int rank() {
            return Integer.MAX_VALUE;
        }

        @Override
        public Backend open(LongSupplier clock) {
            return OPENING.get();
        }
    }

    final List<MemorySocket> outboundSockets = new ArrayList<>();

    private final SortedMap<Integer, MemorySocket> sockets = new TreeMap<>();
    private final List<MemorySocket> listeners = new ArrayList<>();
    private final Runnable onIdle;

    MemoryBackend(Runnable onIdle) {
        this.onIdle = onIdle;
    }

    MemorySocket connectTo(int port) {
        var socket = new MemorySocket(PEER);
        listeners.stream()
                .filter(each -> ((InetSocketAddress) each.address).getPort() == port)
                .findFirst()
                .orElseThrow()
                .backlog
                .add(socket);
        return socket;
    }

    @Override
    public void watch(int handle, int mask) {
        sockets.get(handle).interest = mask;
    }

    @Override
    public void poll(int timeoutMillis, ReadyList ready) {
        boolean idle = timeoutMillis != 0;
        for (var each : sockets.entrySet()) {
            int events = each.getValue().readyEvents();
            if (events != 0) {
                ready.add(each.getKey(), events);
                idle = false;
            }
        }
        if (idle) {
            onIdle.run();
        }
    }

    @Override
    public void wakeUp() {}

    @Override
    public void listen(int handle, SocketAddress address, int backlog, boolean reusePort) {
        listeners.add(new MemorySocket(address));
        sockets.put(handle, listeners.getLast());
    }

    @Override
    public boolean accept(int listener, int handle) {
        MemorySocket waiting = sockets.get(listener).backlog.poll();
        if (waiting != null) {
            sockets.put(handle, waiting);
        }
        return waiting != null;
    }

    @Override
    public void connect(int handle, SocketAddress address, SocketAddress source) {
        outboundSockets.add(new MemorySocket(address));
        sockets.put(handle, outboundSockets.getLast());
    }

    @Override
    public void finishConnect(int handle) {}

    @Override
    public int read(int handle, MemorySegment buffer, long offset, int length) {
        return sockets.get(handle).read(buffer, offset, length);
    }

    @Override
    public int write(int handle, MemorySegment buffer, long offset, int length) {
        return sockets.get(handle).write(buffer, offset, length);
    }

    @Override
    public SocketAddress localAddress(int handle) {
        return sockets.get(handle).address;
    }

    @Override
    public SocketAddress remoteAddress(int handle) {
        return sockets.get(handle).address;
    }

    @Override
    public void setNoDelay(int handle, boolean on) {}

    @Override
    public void setKeepAlive(int handle, int idleSeconds, int intervalSeconds, int probes) {}

    @Override
    public DetachedSocket detach(int handle) {
        throw new UnsupportedOperationException("There is only one loop");
    }

    @Override
    public void adopt(int handle, DetachedSocket socket) {
        throw new UnsupportedOperationException("There is only one loop");
    }

    @Override
    public void close(int handle) {
        listeners.remove(sockets.remove(handle));
    }

    @Override
    public void close() {}
}
