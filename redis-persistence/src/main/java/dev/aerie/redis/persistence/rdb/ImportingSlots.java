package dev.aerie.redis.persistence.rdb;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.key.HashSlots;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import java.util.BitSet;

/**
 * The slots that a Valkey node was importing when it saved. Their keys are a partial copy of data
 * that another node still owns.
 */
final class ImportingSlots {
    private final BitSet slots = new BitSet();
    private long remainingRanges;

    /** Starts a record: the job's name, a count, and the first and last slot of each range. */
    ValueDecoder.RecordDecoder beginRecord(RdbInput in) {
        in.skipString();
        remainingRanges = in.readCount();
        return this::decodeRange;
    }

    boolean containsKey(Bytes key) {
        return !slots.isEmpty() && slots.get(HashSlots.of(key));
    }

    private boolean decodeRange(RdbInput in) {
        if (remainingRanges > 0) {
            long first = in.readCount();
            long last = in.readCount();
            if (first > last || last >= HashSlots.COUNT) {
                throw new RdbException("Invalid slot import range " + first + "-" + last);
            }
            slots.set((int) first, (int) last + 1);
            remainingRanges--;
        }
        return remainingRanges == 0;
    }
}
