package dev.aerie.redis.persistence.rdb;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.rdb.RdbVersions;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes the records of an RDB file. */
public final class RdbSnapshotEncoder implements SnapshotEncoder {
    private final RdbOutput out;
    private final RdbFlavour flavour;
    private final boolean savesIdleTime;
    private RdbValueWriter values;
    private int version = RdbFlavour.COMMON_VERSION;
    private int database = -1;

    /**
     * LFU counters are saved whenever they are tracked, and idle times only if {@code
     * savesIdleTime}.
     */
    public RdbSnapshotEncoder(RdbOutput out, RdbFlavour flavour, boolean savesIdleTime) {
        this.out = out;
        this.flavour = flavour;
        this.savesIdleTime = savesIdleTime;
        values = new RdbValueWriter(out, version);
    }

    @Override
    public void selectVersion(Store store) {
        for (int index = 0; index < store.databaseCount(); index++) {
            version = RdbVersions.combine(version, store.database(index).getRdbVersion(flavour));
        }
        values = new RdbValueWriter(out, version);
    }

    @Override
    public void begin(Store store, Map<String, String> aux, List<Bytes> libraries) {
        List<Database> used =
                IntStream.range(0, store.databaseCount())
                        .mapToObj(store::database)
                        .filter(each -> each.getStoredKeyCount() > 0)
                        .toList();

        out.putRaw(
                Bytes.of(
                        (RdbFlavour.ofVersion(version) == RdbFlavour.VALKEY ? "VALKEY0" : "REDIS00")
                                + version));
        aux.forEach((name, value) -> {
            out.putByte(RdbOpcodes.AUX);
            out.putString(Bytes.of(name));
            out.putString(Bytes.of(value));
        });
        putLibraries(libraries, out);
        for (Database each : used) {
            select(each.index());
            out.putByte(RdbOpcodes.RESIZE_DB);
            out.putLength(each.getStoredKeyCount());
            out.putLength(each.expiringKeyCount());
        }
    }

    static void putLibraries(List<Bytes> libraries, RdbOutput out) {
        for (Bytes source : libraries) {
            out.putByte(RdbOpcodes.FUNCTION);
            out.putString(source);
        }
    }

    @Override
    public ValueSink beginKey(SavedKey key) {
        ValueSink sink = values.beginValue(key.name());
        if (key.database() != database) {
            select(key.database());
        }
        if (key.expirationTime() != NO_DEADLINE) {
            out.putByte(RdbOpcodes.EXPIRE_TIME_MILLIS);
            out.putFixed(key.expirationTime(), Long.BYTES);
        }
        if (key.frequency() >= 0) {
            out.putByte(RdbOpcodes.FREQUENCY);
            out.putByte(key.frequency());
        } else if (savesIdleTime) {
            out.putByte(RdbOpcodes.IDLE);
            out.putLength(key.idleSeconds());
        }
        if (key.isNoEvict()) {
            out.putByte(RdbOpcodes.KEY_NO_EVICT);
        }
        return sink;
    }

    @Override
    public ValueSink beginAuxiliaryRecord() {
        return values.beginValue(null);
    }

    private void select(int index) {
        database = index;
        out.putByte(RdbOpcodes.SELECT_DB);
        out.putLength(index);
    }

    @Override
    public boolean isInsideValue() {
        return values.isInsideValue();
    }

    @Override
    public void resetSelectedDatabase() {
        database = -1;
    }

    @Override
    public boolean finish() {
        out.putByte(RdbOpcodes.EOF);
        return true;
    }
}
