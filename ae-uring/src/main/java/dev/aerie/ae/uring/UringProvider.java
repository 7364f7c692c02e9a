package dev.aerie.ae.uring;

import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.BackendProvider;
import java.io.IOException;
import java.util.function.LongSupplier;

/** Provides the backend on io_uring, which needs Linux 6.1. */
public final class UringProvider implements BackendProvider {
    @Override
    public String name() {
        return "io_uring";
    }

    @Override
    public int rank() {
        return 400;
    }

    @Override
    public Backend open(LongSupplier clock) throws IOException {
        return new UringBackend(clock);
    }
}
