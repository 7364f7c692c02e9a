package dev.aerie.modules.timeseries.index;

import dev.aerie.modules.timeseries.codec.SeriesCodec;
import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.host.MemoryAccount;
import dev.aerie.redis.api.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The label indexes of all databases of one dataset, which follow its keys. */
public final class LabelIndexes implements KeyspaceObserver {
    private final Map<Integer, LabelIndex> indexes = new HashMap<>();
    private final MemoryAccount memory;
    private final BooleanSupplier isWritingSamplesOnly;

    /**
     * @param isWritingSamplesOnly whether the running command is known to change no labels, so that
     *     adding a sample costs no lookup
     */
    public LabelIndexes(MemoryAccount memory, BooleanSupplier isWritingSamplesOnly) {
        this.memory = memory;
        this.isWritingSamplesOnly = isWritingSamplesOnly;
    }

    public LabelIndex get(int database) {
        return indexes.computeIfAbsent(database, _ -> new LabelIndex());
    }

    @Override
    public void onKeyChanged(int database, Value value, Cause cause) {
        if (cause == Cause.COMMAND && isWritingSamplesOnly.getAsBoolean()) {
            return;
        }
        LabelIndex index = get(database);
        long oldBytes = index.getHeapBytes();
        index.put(
                value.key(),
                value.type() == SeriesCodec.TYPE
                        ? Label.readAll(value.as(SeriesCodec.TYPE))
                        : List.of());
        memory.addHeap(index.getHeapBytes() - oldBytes);
    }

    @Override
    public void onFlush(int database) {
        memory.addHeap(-get(database).getHeapBytes());
        indexes.remove(database);
    }

    @Override
    public void onSwap(int firstDatabase, int secondDatabase) {
        LabelIndex first = get(firstDatabase);
        indexes.put(firstDatabase, get(secondDatabase));
        indexes.put(secondDatabase, first);
    }

    /** Releases the memory of a dataset that has been discarded. */
    public void discard() {
        List.copyOf(indexes.keySet()).forEach(this::onFlush);
    }
}
