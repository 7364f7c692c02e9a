package dev.aerie.redis.store.snapshot;

import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** Receives the parts of one value, and serializes each in the formats of its targets. */
public interface ValueSink {
    /** Serializes {@code part} before it returns. */
    void write(ValuePart part);

    void end();

    /** Returns the key that is being saved, until its first part. It is null for a DUMP payload. */
    default @Nullable Bytes getKey() {
        return null;
    }

    /** Returns whether {@link ValuePart#writeRdb} is called directly. */
    boolean hasRdbTarget();

    /** Returns whether {@link ValuePart#writeCommands} is called. */
    boolean hasCommandTarget();
}
