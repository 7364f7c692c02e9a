package dev.aerie.modules.timeseries.index;

import dev.aerie.modules.timeseries.storage.Label;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The unordered set of the series that have one label. Adding and removing take constant time. */
final class Posting {
    /** An indexed series, with the posting of each label and its own position there. */
    @SuppressWarnings("ArrayRecordComponent") // entries are never compared
    record Entry(Bytes key, List<Posting> postings, int[] positions) {}

    final Label label;
    private @Nullable Entry[] entries = new Entry[1];

    /** For each entry, the index of this posting among its postings. */
    private int[] labelIndexes = new int[1];

    private int size;

    Posting(Label label) {
        this.label = label;
    }

    int size() {
        return size;
    }

    Entry get(int position) {
        return Objects.requireNonNull(entries[position]);
    }

    void add(Entry entry, int labelIndex) {
        if (size == entries.length) {
            setCapacity(size + size / 2 + 1);
        }
        put(size++, entry, labelIndex);
    }

    /** Moves the last entry into {@code position}. */
    void removeAt(int position) {
        size--;
        put(position, get(size), labelIndexes[size]);
        entries[size] = null;
        if (size < entries.length / 4) {
            setCapacity(entries.length / 2);
        }
    }

    private void put(int position, Entry entry, int labelIndex) {
        entries[position] = entry;
        labelIndexes[position] = labelIndex;
        entry.positions[labelIndex] = position;
    }

    private void setCapacity(int capacity) {
        entries = Arrays.copyOf(entries, capacity);
        labelIndexes = Arrays.copyOf(labelIndexes, capacity);
    }
}
