package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.SnapshotSink;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps a snapshot, and checks that the store keeps to {@link SnapshotSink}'s rules. */
public final class RecordingSink implements SnapshotSink {
    public record Name(int database, Bytes key) {}

    public record SavedValue(long expirationTime, boolean sliced, RecordedValue value) {}

    public record AuxiliaryRecord(int precedingKeyCount, RecordedValue value) {}

    private final List<AuxiliaryRecord> auxiliaryRecords = new ArrayList<>();
    private final Map<Name, SavedValue> keys = new HashMap<>();
    private RecordedValue lastSliced;
    private RecordedValue lastWhole;
    private boolean hasCapacity = true;
    private boolean finished;

    public Map<Name, SavedValue> keys() {
        return keys;
    }

    /** A key of database 0, or null if it was not saved. */
    public SavedValue get(String key) {
        return keys.get(new Name(0, Bytes.of(key)));
    }

    public boolean isFinished() {
        return finished;
    }

    public void setHasCapacity(boolean hasCapacity) {
        this.hasCapacity = hasCapacity;
    }

    @Override
    public boolean hasCapacity() {
        return hasCapacity;
    }

    @Override
    public ValueSink beginKey(SavedKey key, boolean isIncremental) {
        assertThat(finished).as("a key after the end").isFalse();
        requireEnded(lastWhole);
        var value = new RecordedValue();
        if (isIncremental) {
            requireEnded(lastSliced);
            lastSliced = value;
        } else {
            lastWhole = value;
        }
        var name = new Name(key.database(), key.name().copy());
        if (keys.put(name, new SavedValue(key.expirationTime(), isIncremental, value)) != null) {
            throw new AssertionError("Saved twice: " + name);
        }
        return value;
    }

    @Override
    public ValueSink beginAuxiliaryRecord() {
        requireEnded(lastWhole);
        requireEnded(lastSliced);
        lastWhole = new RecordedValue();
        auxiliaryRecords.add(new AuxiliaryRecord(keys.size(), lastWhole));
        return lastWhole;
    }

    public List<AuxiliaryRecord> auxiliaryRecords() {
        return auxiliaryRecords;
    }

    @Override
    public void finish() {
        requireEnded(lastWhole);
        requireEnded(lastSliced);
        finished = true;
    }

    private static void requireEnded(RecordedValue value) {
        if (value != null && !value.isEnded()) {
            throw new AssertionError("The previous value has not ended");
        }
    }
}
