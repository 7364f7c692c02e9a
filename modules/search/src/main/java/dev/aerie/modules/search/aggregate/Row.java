package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One result in a pipeline: a matched document, or a group. */
final class Row {
    /** Returned by {@link Stage#next} when the time slice is over. */
    static final Row PAUSED = new Row(0);

    /** The order of document ids, in which all groups are equal. */
    static final Comparator<Row> DOCUMENT_ORDER = Comparator.comparingInt(row -> row.document);

    static final Comparator<Row> LOWEST_SCORE_FIRST =
            Comparator.<Row>comparingDouble(row -> row.score).thenComparing(DOCUMENT_ORDER);
    static final Comparator<Row> HIGHEST_SCORE_FIRST =
            Comparator.<Row>comparingDouble(row -> -row.score).thenComparing(DOCUMENT_ORDER);

    /** The properties, by their slots in the {@link RowLayout}. A missing one is null. */
    final @Nullable PropertyValue[] values;

    /** The document's id, or -1 for a group. */
    final int document;

    /** The index's version at the match, since an id can be reused for another key. */
    final long indexVersion;

    /** The fields from {@code LOAD *} that have no slot, as alternating names and values. */
    List<PropertyValue> otherFields = List.of();

    List<Bytes> matchedTerms = List.of();
    double score;

    /** Creates the row of a group. */
    Row(int slotCount) {
        this(slotCount, -1, 0);
    }

    Row(int slotCount, int document, long indexVersion) {
        values = new PropertyValue[slotCount];
        this.document = document;
        this.indexVersion = indexVersion;
    }

    /** Estimates the heap bytes that this row retains. */
    long estimateBytes() {
        long bytes = 64 + 4L * values.length + 48L * matchedTerms.size();
        for (PropertyValue value : values) {
            bytes += value == null ? 0 : value.estimateBytes();
        }
        return otherFields.isEmpty() ? bytes : bytes + PropertyValue.estimateBytes(otherFields);
    }
}
