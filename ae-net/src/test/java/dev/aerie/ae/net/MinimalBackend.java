package dev.aerie.ae.net;

import dev.aerie.ae.DetachedSocket;
import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.BackendProvider;
import dev.aerie.ae.spi.ReadyList;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketAddress;
import java.util.ServiceLoader;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A backend that implements only the abstract methods, as one written for the first release does.
 */
public final class MinimalBackend implements Backend {
    public static final class Provider implements BackendProvider {
        @Override
        public String name() {
            return "minimal";
        }

        @Override
        public int rank() {
            return 0;
        }

        @Override
        public Backend open(LongSupplier clock) throws IOException {
            for (BackendProvider provider : ServiceLoader.load(BackendProvider.class)) {
                if (provider.name().equals("nio")) {
                    return new MinimalBackend(provider.open(clock));
                }
            }
            throw new IOException("it needs the nio backend");
        }
    }

    private final Backend delegate;

    private MinimalBackend(Backend delegate) {
        this.delegate = delegate;
    }

    @Override
    public void watch(int handle, int mask) {
        delegate.watch(handle, mask);
    }

    @Override
    public void poll(int timeoutMillis, ReadyList ready) {
        delegate.poll(timeoutMillis, ready);
    }

    @Override
    public void wakeUp() {
        delegate.wakeUp();
    }

    @Override
    public void listen(int handle, SocketAddress address, int backlog, boolean reusePort)
            throws IOException {
        delegate.listen(handle, address, backlog, reusePort);
    }

    @Override
    public boolean accept(int listener, int handle) throws IOException {
        return delegate.accept(listener, handle);
    }

    @Override
    public void connect(int handle, SocketAddress address, @Nullable SocketAddress source)
            throws IOException {
        delegate.connect(handle, address, source);
    }

    @Override
    public void finishConnect(int handle) throws IOException {
        delegate.finishConnect(handle);
    }

    @Override
    public int read(int handle, MemorySegment buffer, long offset, int length) {
        return delegate.read(handle, buffer, offset, length);
    }

    @Override
    public int write(int handle, MemorySegment buffer, long offset, int length) {
        return delegate.write(handle, buffer, offset, length);
    }

    @Override
    public SocketAddress localAddress(int handle) throws IOException {
        return delegate.localAddress(handle);
    }

    @Override
    public SocketAddress remoteAddress(int handle) throws IOException {
        return delegate.remoteAddress(handle);
    }

    @Override
    public void setNoDelay(int handle, boolean enabled) throws IOException {
        delegate.setNoDelay(handle, enabled);
    }

    @Override
    public void setKeepAlive(int handle, int idleSeconds, int intervalSeconds, int probes)
            throws IOException {
        delegate.setKeepAlive(handle, idleSeconds, intervalSeconds, probes);
    }

    @Override
    public DetachedSocket detach(int handle) {
        return delegate.detach(handle);
    }

    @Override
    public void adopt(int handle, DetachedSocket socket) throws IOException {
        delegate.adopt(handle, socket);
    }

    @Override
    public void close(int handle) {
        delegate.close(handle);
    }

    @Override
    public void close() {
        delegate.close();
    }
}
