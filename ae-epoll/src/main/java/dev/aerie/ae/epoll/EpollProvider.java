package dev.aerie.ae.epoll;

import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.BackendProvider;
import java.io.IOException;
import java.util.function.LongSupplier;

/** Provides the backend on Linux's epoll. */
public final class EpollProvider implements BackendProvider {
    @Override
    public String name() {
        return "epoll";
    }

    @Override
    public int rank() {
        return 300;
    }

    @Override
    public Backend open(LongSupplier clock) throws IOException {
        return new EpollBackend();
    }
}
