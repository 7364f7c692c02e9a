package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.List;

/**
 * The registration of a value type. Its constructor declares its settings and {@linkplain
 * StoreContext#register registers} its {@linkplain Encoding encodings}, which save, copy, measure,
 * free and relocate values.
 */
public interface ValueType {
    /** Returns whether this is the implementation of {@code type}. */
    boolean provides(Type<?> type);

    /** Creates a view with the interface of {@code type}. It is reused with {@code handle}. */
    ValueView createView(Type<?> type, KeyHandle handle);

    /** Returns whether its decoder reads the RDB type byte or opcode {@code code}. */
    boolean decodes(int code, RdbFlavour flavour);

    /** Creates the decoder for one load. */
    ValueDecoder createDecoder();

    /** Adds the content of {@code value}, one of its views, independently of its encoding. */
    void digest(Value value, Digest digest);

    /**
     * Drops a slice of the state that expires without propagation, and so on replicas too. Returns
     * whether much more has expired.
     */
    default boolean runLocalExpirySlice() {
        return false;
    }

    /** Captures the records that a snapshot starting now writes at {@code position}. */
    default List<ValueSnapshot> freezeAuxiliaryRecords(AuxiliaryData.Position position) {
        return List.of();
    }
}
