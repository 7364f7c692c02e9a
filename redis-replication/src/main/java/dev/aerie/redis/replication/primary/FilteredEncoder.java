package dev.aerie.redis.replication.primary;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.persistence.rdb.SnapshotEncoder;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Omits the keys, and optionally the functions, from a snapshot: REPLCONF rdb-filter-only. */
final class FilteredEncoder implements SnapshotEncoder {
    private final RdbOutput discarded = new RdbOutput(1024, RdbOutput::clear);
    private final SnapshotEncoder outputEncoder;
    private final SnapshotEncoder discardingEncoder;
    private final boolean keepsFunctions;

    private FilteredEncoder(
            Function<RdbOutput, SnapshotEncoder> encoderFactory,
            RdbOutput out,
            boolean keepsFunctions) {
        outputEncoder = encoderFactory.apply(out);
        discardingEncoder = encoderFactory.apply(discarded);
        this.keepsFunctions = keepsFunctions;
    }

    static Function<RdbOutput, SnapshotEncoder> wrap(
            Function<RdbOutput, SnapshotEncoder> encoderFactory, ReplconfOptions options) {
        return options.includesKeys
                ? encoderFactory
                : out -> new FilteredEncoder(encoderFactory, out, options.includesFunctions);
    }

    @Override
    public void begin(Store store, Map<String, String> aux, List<Bytes> libraries) {
        outputEncoder.begin(store, aux, keepsFunctions ? libraries : List.of());
        discardingEncoder.begin(store, aux, List.of());
    }

    @Override
    public ValueSink beginKey(SavedKey key) {
        discarded.clear();
        return discardingEncoder.beginKey(key);
    }

    @Override
    public ValueSink beginAuxiliaryRecord() {
        return discardingEncoder.beginAuxiliaryRecord();
    }

    @Override
    public boolean isInsideValue() {
        return discardingEncoder.isInsideValue();
    }

    @Override
    public void resetSelectedDatabase() {
        discardingEncoder.resetSelectedDatabase();
    }

    @Override
    public boolean finish() {
        return outputEncoder.finish();
    }
}
