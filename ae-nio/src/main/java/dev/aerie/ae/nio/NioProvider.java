package dev.aerie.ae.nio;

import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.BackendProvider;
import java.io.IOException;
import java.util.function.LongSupplier;

/** Provides the backend on {@link java.nio.channels.Selector}, which runs everywhere. */
public final class NioProvider implements BackendProvider {
    @Override
    public String name() {
        return "nio";
    }

    @Override
    public int rank() {
        return 200;
    }

    @Override
    public Backend open(LongSupplier clock) throws IOException {
        return new NioBackend();
    }
}
