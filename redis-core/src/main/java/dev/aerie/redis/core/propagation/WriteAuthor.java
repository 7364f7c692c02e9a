package dev.aerie.redis.core.propagation;

/** The client whose command has made a unit of writes. */
public interface WriteAuthor {
    /**
     * Records the {@code offset} of {@code target} at the end of the unit, for WAIT and WAITAOF.
     */
    void setWriteOffset(PropagationSink.Target target, long offset);
}
