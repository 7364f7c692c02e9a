package dev.aerie.redis.api.type;

/** The state of one resumable save. Commands may run between its slices. */
@FunctionalInterface
public interface RdbSaver {
    /** Writes fields until {@code out} is full, and returns whether all have been written. */
    boolean saveSlice(RdbFieldOutput out);
}
