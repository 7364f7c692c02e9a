package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;

/** The function libraries, which are saved and loaded with the keys. */
public interface FunctionLibraries {
    /** Returns the source code of each library. */
    List<Bytes> getSources();

    /**
     * Replaces all libraries, or none.
     *
     * @throws RuntimeException with the cause as its message, if one cannot be loaded
     */
    void replace(List<Bytes> sources);

    /** Adds all libraries, or none. A duplicate name is an error unless {@code mayReplace}. */
    void add(List<Bytes> sources, boolean mayReplace);
}
