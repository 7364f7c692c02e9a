package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.value.Value;

/** Serializes values for RESTORE. Persistence provides it. */
@FunctionalInterface
public interface ValueSerializer {
    /** Returns the DUMP payload of {@code value}, which must exist. */
    ByteSource dump(Value value);
}
