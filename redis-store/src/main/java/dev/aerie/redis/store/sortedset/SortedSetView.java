package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.store.listpack.Listpacks.NOT_FOUND;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.listpack.ListpackValidator;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import java.util.ArrayList;
import java.util.Objects;

/**
 * A handle on a sorted set. It dispatches each operation to the set's encoding, and converts
 * between the encodings.
 */
final class SortedSetView extends ValueView implements SortedSetValue {
    private final SortedSetType valueType;

    private final InlineEncoding listpackEncoding;
    private final ListpackSortedSet packed;
    private final RankTreeEncoding large;
    private final TreeCursor treeCursor;

    SortedSetView(
            KeyHandle handle,
            SortedSetType valueType,
            Memory memory,
            InlineEncoding listpackEncoding,
            RankTreeEncoding large) {
        super(handle, Type.SORTED_SET);
        this.valueType = valueType;

        this.listpackEncoding = listpackEncoding;
        this.packed = new ListpackSortedSet(handle, memory);
        this.large = large;
        this.treeCursor = large.newCursor(handle);
    }

    private boolean isLarge() {
        return checkedEncoding() == large;
    }

    @Override
    public long size() {
        if (isLarge()) {
            return large.size(handle.body());
        }
        return exists() ? packed.size() : 0;
    }

    @Override
    public double score(Bytes member) {
        if (isLarge()) {
            return large.score(handle.body(), member);
        }
        int pair = findPair(member);
        return pair == NOT_FOUND ? Double.NaN : packed.score(pair);
    }

    @Override
    public long rank(Bytes member) {
        if (isLarge()) {
            return large.rank(handle.body(), member);
        }
        return exists() ? packed.rank(member) : NO_RANK;
    }

    @Override
    public double put(Bytes member, double score) {
        if (Double.isNaN(score)) {
            throw new IllegalArgumentException("A score cannot be NaN");
        }
        handle.reserve(member.length());
        if (isLarge()) {
            return large.put(handle, member, score);
        }
        int pair = findPair(member);
        if (pair != NOT_FOUND) {
            double former = packed.score(pair);
            if (former != score) {
                packed.updateScore(pair, member, score);
            }
            return former;
        }
        if (!valueType.fitsPacked(
                size() + 1, member.length(), (long) handle.length() + member.length())) {
            convertToTree();
            return large.put(handle, member, score);
        }
        if (!exists()) {
            clear();
        }
        packed.add(member, score);
        return Double.NaN;
    }

    @Override
    public int putAll(Entries entries) {
        int addedCount = 0;
        for (int from = 0; from < entries.count(); from += LeafLayout.CAPACITY) {
            int count = Math.min(LeafLayout.CAPACITY, entries.count() - from);
            if (isLarge() && large.getRunInserter().tryInsert(handle, entries, from, count)) {
                addedCount += count;
                continue;
            }
            for (int i = from; i < from + count; i++) {
                addedCount += Double.isNaN(put(entries.member(i), entries.score(i))) ? 1 : 0;
            }
        }
        return addedCount;
    }

    @Override
    public void expect(long size, int longestMemberBytes) {
        if (isLarge() || valueType.fitsPacked(size, longestMemberBytes, 0)) {
            return;
        }
        if (exists()) {
            handle.runUncounted(this::convertToTree);
        } else {
            convertToTree();
        }
    }

    @Override
    public void replaceWith(Cursor source, long size) {
        checkedEncoding();
        handle.beforeWrite(); // it may throw, so it precedes the allocation
        handle.convert(large, large.create(source, size));
    }

    @Override
    public void packIfSmall() {
        record Scored(Bytes member, double score) {}
        long size = size();
        if (!isLarge() || !valueType.fitsPacked(size, 0, 0)) {
            return;
        }
        var all = new ArrayList<Scored>();
        long bytes = 0;
        for (Cursor cursor = ascending(0, size); cursor.next(); ) {
            int length = cursor.member().length();
            bytes += length;
            if (!valueType.fitsPacked(size, length, bytes)) {
                return;
            }
            all.add(new Scored(cursor.memberBytes().copy(), cursor.score()));
        }
        clear();
        all.forEach(scored -> packed.add(scored.member(), scored.score()));
    }

    @Override
    public boolean remove(Bytes member) {
        if (isLarge()) {
            return large.remove(handle, member);
        }
        int pair = findPair(member);
        if (pair != NOT_FOUND) {
            packed.remove(pair);
        }
        return pair != NOT_FOUND;
    }

    @Override
    public void removeRange(long from, long to) {
        if (from >= to) {
            return;
        }
        long size = size();
        Objects.checkFromToIndex(from, to, size);
        if (to - from == size) {
            clear(); // a large set is then freed in slices
        } else if (isLarge()) {
            large.removeRange(handle, from, to);
        } else {
            packed.removeRange((int) from, (int) to);
        }
    }

    @Override
    public long countBelow(double score, boolean orEqual) {
        if (score == (orEqual ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY)) {
            return orEqual ? size() : 0;
        }
        double highest = orEqual ? score : Math.nextDown(score);
        if (isLarge()) {
            return treeCursor.countUpTo(handle.body(), highest);
        }
        return exists() ? packed.countUpTo(highest) : 0;
    }

    @Override
    public long countBelow(Bytes member, boolean orEqual) {
        if (isLarge()) {
            return large.countBelow(handle.body(), member, orEqual);
        }
        return exists() ? packed.countBelow(member, orEqual) : 0;
    }

    @Override
    public Cursor ascending(long from, long to) {
        return openCursor(from, to, true);
    }

    @Override
    public Cursor descending(long from, long to) {
        return openCursor(from, to, false);
    }

    private Cursor openCursor(long from, long to, boolean ascending) {
        if (from >= to) {
            return packed.openCursor(0, 0, ascending);
        }
        Objects.checkFromToIndex(from, to, size());
        return isLarge()
                ? treeCursor.start(handle.body(), from, to, ascending)
                : packed.openCursor((int) from, (int) to, ascending);
    }

    @Override
    public long scan(long cursor, long count, Visitor visitor) {
        if (isLarge()) {
            handle.reserve(Math.min(count, size()) * HashIndex.SCAN_BYTES_PER_ITEM);
            return large.scan(handle, cursor, count, visitor);
        }
        for (Cursor all = ascending(0, size()); all.next(); ) {
            visitor.visit(all.memberBytes(), all.score());
        }
        return 0;
    }

    /** Stores a validated {@code listpack} in a missing key, unless it exceeds the limits. */
    boolean tryStoreListpack(Bytes listpack, ListpackValidator validator) {
        boolean fits =
                valueType.fitsPacked(
                        validator.elementCount() / 2,
                        validator.longestElementBytes(),
                        listpack.length());
        if (fits) {
            handle.storeInline(listpackEncoding, listpack);
        }
        return fits;
    }

    private int findPair(Bytes member) {
        return exists() ? packed.find(member) : NOT_FOUND;
    }

    /** Makes the value an empty listpack. */
    private void clear() {
        handle.convert(listpackEncoding, Listpacks.EMPTY_BYTES);
        packed.initialize();
    }

    private void convertToTree() {
        handle.convert(large, large.create(ascending(0, size()), size()));
    }
}
