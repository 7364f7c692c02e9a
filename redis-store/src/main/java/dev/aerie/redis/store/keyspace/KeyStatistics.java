package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.key.HashSlots;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.spi.HistogramKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * Maintains the {@link Histograms} of each database. A handle subtracts its key before the first
 * change and adds it again when it closes, so no type or command updates them.
 *
 * <p>The memory usage of a large value can be a random estimate, which cannot be computed twice. So
 * with {@code key-memory-histograms}, its record keeps the counted figure after the body:
 *
 * <pre>
 * body (8) | measured bytes (8) | size at that measurement (8)
 * </pre>
 */
public final class KeyStatistics {
    private static final int MEASURED_BYTES = 8;
    private static final int MEASURED_SIZE = 16;
    private static final int MEASURED_VALUE_BYTES = 24;

    /** An estimate is renewed after about this fraction of the value's size in changes. */
    private static final int REMEASURE_DIVISOR = 64;

    /** A type's sizes are in the row of its id, and its memory usage this many rows further. */
    private static final int MEMORY_ROW_OFFSET = KeyHandle.TYPE_ID_COUNT;

    private record Row(HistogramKind kind, String name, int number, BooleanSupplier isShown) {}

    private final Memory memory;
    private final RandomGenerator random;
    private final List<Row> rows = new ArrayList<>();
    private final BitSet typesWithMemoryRow = new BitSet();
    private int nextDetailRow = 2 * MEMORY_ROW_OFFSET;
    private boolean tracksMemory;
    private boolean tracksSlotMemory;

    KeyStatistics(Memory memory, RandomGenerator random, Settings settings) {
        this.memory = memory;
        this.random = random;
        Setting<Boolean> setting =
                Setting.ofBoolean("key-memory-histograms", false)
                        .summary(
                                "Whether INFO keysizes also shows the memory usage of collections. It can be enabled only at start-up.")
                        .declareIn(settings);
        tracksMemory = setting.get();
        setting.onChange(isEnabled -> {
            if (isEnabled && !tracksMemory) {
                throw new SettingException("memory tracking cannot be enabled at runtime");
            }
            tracksMemory = isEnabled;
        });
    }

    /** Sets whether the bytes of each cluster slot are counted, for values of every type. */
    public void setTracksSlotMemory(boolean tracksSlotMemory) {
        this.tracksSlotMemory = tracksSlotMemory;
    }

    /** Shows the sizes of the values of {@code type}, which are in bytes, as {@code name}. */
    public void addByteType(Type<?> type, String name) {
        rows.add(new Row(HistogramKind.SIZE, "distrib_" + name + "_sizes", type.id(), () -> true));
    }

    /** Shows the element counts and the memory usage of the values of {@code type}. */
    public void addCollectionType(Type<?> type, String name) {
        rows.add(new Row(HistogramKind.SIZE, "distrib_" + name + "_items", type.id(), () -> true));
        rows.add(
                new Row(
                        HistogramKind.MEMORY,
                        "distrib_" + name + "_sizes",
                        MEMORY_ROW_OFFSET + type.id(),
                        () -> tracksMemory));
        typesWithMemoryRow.set(type.id());
    }

    /** Returns the number of a new row for {@link IndirectEncoding#countDetails}. */
    public int addDetailRow(HistogramKind kind, String name, BooleanSupplier isShown) {
        rows.add(new Row(kind, name, nextDetailRow, isShown));
        return nextDetailRow++;
    }

    /** Returns the non-empty rows of {@code kind}, by their names in INFO. */
    public Map<String, String> formatRows(Histograms histograms, HistogramKind kind) {
        Map<String, String> formatted = new LinkedHashMap<>();
        for (Row row : rows) {
            if (row.kind == kind && row.isShown.getAsBoolean()) {
                formatted.put(row.name, histograms.formatRow(row.number));
            }
        }
        formatted.values().removeIf(String::isEmpty);
        return formatted;
    }

    /**
     * Adds {@code delta} to each bin of {@code histograms} that counts the value of {@code key}.
     */
    void count(Histograms histograms, RecordEditor key, Encoding encoding, int delta) {
        int typeId = encoding.type().id();
        if (encoding instanceof InlineEncoding inline) {
            histograms.add(typeId, inline.getSize(key.valueAddress, key.length), delta);
        } else if (encoding instanceof IndirectEncoding indirect) {
            histograms.add(typeId, indirect.getSize(key.body()), delta);
            indirect.countDetails(key.body(), histograms, delta);
        }
        if (tracksMemory && typesWithMemoryRow.get(typeId)) {
            histograms.add(MEMORY_ROW_OFFSET + typeId, getMeasuredBytes(key, encoding), delta);
        }
        if (tracksSlotMemory) {
            histograms.addSlotBytes(HashSlots.of(key.key), delta * getMeasuredBytes(key, encoding));
        }
    }

    private long getMeasuredBytes(RecordEditor key, Encoding encoding) {
        return key.recordBytes()
                + (encoding instanceof IndirectEncoding
                        ? memory.getLong(key.valueAddress + MEASURED_BYTES)
                        : 0);
    }

    /** Updates what a changed, large value stores for {@link #count}. */
    void measure(RecordEditor key, IndirectEncoding encoding) {
        long body = key.body();
        encoding.prepareDetails(body);
        if (!tracksSlotMemory && !(tracksMemory && typesWithMemoryRow.get(encoding.type().id()))) {
            return;
        }
        long size = encoding.getSize(body);
        if (key.length < MEASURED_VALUE_BYTES) {
            key.reshapeRecord(
                    encoding,
                    key.expirationTime(),
                    key.memberExpirationTime(),
                    key.length,
                    0,
                    MEASURED_VALUE_BYTES - key.length);
        } else if (encoding.getMemberIndex(body) != 0 && isEstimateRecent(key, size)) {
            return; // the estimate for a member index takes time in proportion to its size
        }
        memory.putLong(key.valueAddress + MEASURED_BYTES, encoding.getMemoryUsage(body));
        memory.putLong(key.valueAddress + MEASURED_SIZE, size);
    }

    private boolean isEstimateRecent(RecordEditor key, long size) {
        long tolerance = size / REMEASURE_DIVISOR;
        return Math.abs(size - memory.getLong(key.valueAddress + MEASURED_SIZE)) < tolerance
                && random.nextLong(tolerance) != 0;
    }
}
