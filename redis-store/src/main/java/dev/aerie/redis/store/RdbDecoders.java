package dev.aerie.redis.store;

import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Dispatches the RDB type bytes and opcodes of one load to the decoders of the value types. */
public final class RdbDecoders {
    /** Codes from here on are opcodes, and those below are the types of values. */
    public static final int FIRST_OPCODE = 240;

    private static final int VALKEY_PATH_HASH = 23;

    private final List<ValueType> types;
    private final @Nullable ValueDecoder[] decoders;

    RdbDecoders(List<ValueType> types) {
        this.types = types;
        decoders = new ValueDecoder[types.size()];
    }

    /** Returns the decoder of values of {@code rdbType}, or throws {@link RdbException}. */
    public ValueDecoder getValueDecoder(int rdbType, RdbFlavour flavour) {
        ValueDecoder decoder = rdbType < FIRST_OPCODE ? findDecoder(rdbType, flavour) : null;
        if (decoder == null && rdbType == VALKEY_PATH_HASH && flavour == RdbFlavour.VALKEY) {
            throw RdbException.forUnsupportedData(
                    "The value is a Valkey path hash",
                    "Convert it to hashes or delete it in Valkey first");
        }
        if (decoder == null) {
            throw new RdbException(
                    "The value has RDB type " + rdbType + ", which this server lacks");
        }
        return decoder;
    }

    /** Returns the decoder of records with {@code opcode}, or throws {@link RdbException}. */
    public ValueDecoder getRecordDecoder(int opcode, RdbFlavour flavour) {
        ValueDecoder decoder = findDecoder(opcode, flavour);
        if (decoder == null) {
            throw new RdbException(
                    "The file has RDB opcode " + opcode + ", which this server lacks");
        }
        return decoder;
    }

    /** Must be called once an RDB file is complete or has failed. It may be repeated. */
    public void endLoad() {
        for (ValueDecoder decoder : decoders) {
            if (decoder != null) {
                decoder.endLoad();
            }
        }
    }

    private @Nullable ValueDecoder findDecoder(int code, RdbFlavour flavour) {
        for (int i = 0; i < decoders.length; i++) {
            if (types.get(i).decodes(code, flavour)) {
                if (decoders[i] == null) {
                    decoders[i] = types.get(i).createDecoder();
                }
                return decoders[i];
            }
        }
        return null;
    }
}
