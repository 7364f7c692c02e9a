package dev.aerie.redis.store.rdb;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.spi.Dataset;

/**
 * Decodes the RDB values of one type, one at a time. An instance serves one load.
 *
 * <p>A method that runs out of input throws {@link RdbException#INCOMPLETE}, and is called again
 * with the input rewound. So it must read all that it needs before it changes any state.
 */
public interface ValueDecoder {
    /** Decodes one auxiliary record. */
    @FunctionalInterface
    interface RecordDecoder {
        /** Decodes the next part, and returns whether the record is complete. */
        boolean decodeStep(RdbInput in);
    }

    /** Starts a value of {@code rdbType}, and returns the type as which its key must be opened. */
    Type<?> beginValue(int rdbType, RdbFlavour flavour, RdbInput in);

    /**
     * Decodes one element or packed node into {@code value}, and returns whether it is complete.
     * The handle may be closed and reopened between steps.
     */
    boolean decodeStep(RdbInput in, Value value);

    /** Starts an auxiliary record with {@code opcode}, which is loaded into {@code dataset}. */
    default RecordDecoder beginRecord(int opcode, RdbInput in, Dataset dataset) {
        throw new IllegalArgumentException("This decoder has no opcode " + opcode);
    }

    /** Releases what auxiliary records have made it hold, after a complete or a failed load. */
    default void endLoad() {}
}
