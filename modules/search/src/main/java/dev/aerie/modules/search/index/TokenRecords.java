package dev.aerie.modules.search.index;

import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.BytesColumn;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The forward index of text: each document's tokens in order. It tells which postings to remove
 * when a document changes, and it has the positions, so that posting lists need none.
 *
 * <p>A record is a sequence of ints. A token is a term id and its {@link TermKind}; a stem or a
 * phonetic code follows its word, and shares its position. A negative int is the complement of a
 * field number, and starts a value.
 */
public final class TokenRecords {
    private static final int KIND_BITS = 2;
    private static final TermKind[] KINDS = TermKind.values();

    private final BytesColumn records;
    private final BytesView view = new BytesView();
    private final int valueGap;

    /** {@code valueGap} is the distance in positions between two values or fields. */
    TokenRecords(BlockHeap heap, int valueGap) {
        records = new BytesColumn(heap);
        this.valueGap = valueGap;
    }

    /**
     * Adds the positions of a term to {@code positions}; only those in {@code fields}, if given.
     */
    public void collectPositions(
            int document, TermKind kind, int termId, @Nullable BitSet fields, LongList positions) {
        Bytes record = get(document);
        int expectedToken = createToken(kind, termId);
        long position = 0;
        boolean isInFields = true;
        for (int i = 0; i < getLength(record); i++) {
            int token = getToken(record, i);
            if (token < 0) {
                position += Math.max(0, valueGap - 1);
                isInFields = fields == null || fields.get(~token);
                continue;
            }
            position += getKind(token) == TermKind.WORD ? 1 : 0;
            if (token == expectedToken && isInFields) {
                positions.add(position);
            }
        }
    }

    /** Returns the number of ints that {@link #collectPositions} reads. */
    public int getTokenCount(int document) {
        return getLength(get(document));
    }

    Bytes get(int document) {
        return Objects.requireNonNullElse(records.get(document, view), Bytes.EMPTY);
    }

    void set(int document, Bytes record) {
        records.set(document, record.isEmpty() ? null : record);
    }

    static int getLength(Bytes record) {
        return record.length() / Integer.BYTES;
    }

    static int getToken(Bytes record, int index) {
        return BlockHeap.getInt(record.array(), record.offset() + index * Integer.BYTES);
    }

    static void appendToken(BytesBuilder record, int token) {
        int offset = record.extend(Integer.BYTES);
        BlockHeap.setInt(record.array(), offset, token);
    }

    static int createToken(TermKind kind, int termId) {
        return (termId << KIND_BITS) | kind.ordinal();
    }

    static TermKind getKind(int token) {
        return KINDS[token & ((1 << KIND_BITS) - 1)];
    }

    static int getTermId(int token) {
        return token >>> KIND_BITS;
    }
}
