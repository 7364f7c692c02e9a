package dev.aerie.redis.persistence.rdb;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.List;
import java.util.Map;

/** Serializes a snapshot, as RDB records or as commands. */
public interface SnapshotEncoder {
    /** Selects the lowest format version that holds {@code store}, before any other call. */
    default void selectVersion(Store store) {}

    /** Writes what comes before the keys. */
    void begin(Store store, Map<String, String> aux, List<Bytes> libraries);

    ValueSink beginKey(SavedKey key);

    ValueSink beginAuxiliaryRecord();

    /** Returns whether a value has begun and not yet ended. */
    boolean isInsideValue();

    /** Makes the next key select its database, since another encoder's output precedes it. */
    void resetSelectedDatabase();

    /** Writes what follows the keys, and returns whether a checksum must follow that. */
    boolean finish();
}
