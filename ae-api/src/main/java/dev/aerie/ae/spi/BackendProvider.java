package dev.aerie.ae.spi;

import java.io.IOException;
import java.util.function.LongSupplier;

/** The service interface of a backend. Its constructor must not acquire resources. */
public interface BackendProvider {
    String name();

    /** Returns the priority. Unless a backend is named, the highest rank that opens is used. */
    int rank();

    /**
     * Opens a backend for one loop.
     *
     * @param clock the loop's monotonic nanoseconds
     * @throws IOException if the backend cannot run here, with the reason as its message
     */
    Backend open(LongSupplier clock) throws IOException;
}
