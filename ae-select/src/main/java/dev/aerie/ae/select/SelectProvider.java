package dev.aerie.ae.select;

import dev.aerie.ae.spi.Backend;
import dev.aerie.ae.spi.BackendProvider;
import java.io.IOException;
import java.util.function.LongSupplier;

/** Provides the backend on select(2), which has the lowest rank. */
public final class SelectProvider implements BackendProvider {
    @Override
    public String name() {
        return "select";
    }

    @Override
    public int rank() {
        return 100;
    }

    @Override
    public Backend open(LongSupplier clock) throws IOException {
        return new SelectBackend();
    }
}
