package dev.aerie.modules.search.index;

import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.BytesTable;
import dev.aerie.modules.search.storage.IdAllocator;
import dev.aerie.modules.search.storage.MemoryCounter;
import dev.aerie.modules.search.storage.OrderedIndex;
import dev.aerie.modules.search.storage.PostingCursor;
import dev.aerie.modules.search.storage.PostingLists;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Terms with their posting lists. A term exists for as long as it has a document. */
public final class TermDictionary {
    /** Candidate terms of a search. It may be continued after the dictionary has changed. */
    @FunctionalInterface
    public interface Scan {
        /** Returns the id of the next term, or {@link IdAllocator#END}. */
        int next();
    }

    /** The id under which {@link #probe} is compared with stored terms. */
    private static final int PROBE_ID = -1;

    private final MemoryCounter memory;
    private final BytesTable terms;
    private final PostingLists postings;
    private final @Nullable OrderedIndex orderedTerms;
    private final BytesView firstView = new BytesView();
    private final BytesView secondView = new BytesView();

    /** The first eight bytes of each suffix of each term, under WITHSUFFIXTRIE. */
    private @Nullable OrderedIndex suffixes;

    private Bytes probe = Bytes.EMPTY;
    private long version;

    /** Only a dictionary that {@code isOrdered} finds a prefix without a full scan. */
    TermDictionary(BlockHeap heap, boolean isOrdered) {
        memory = heap.getMemory();
        terms = new BytesTable(heap);
        postings = new PostingLists(heap);
        orderedTerms = isOrdered ? new OrderedIndex(memory, this::compareTerms) : null;
    }

    public int size() {
        return terms.getIds().size();
    }

    /** Returns a number that changes with every posting, and invalidates term ids and cursors. */
    public long getVersion() {
        return version;
    }

    /** Returns the id of {@code term}, or {@link BytesTable#ABSENT}. */
    public int find(Bytes term) {
        return terms.find(term);
    }

    /** Points {@code view} at the term of {@code id}. */
    public Bytes getTerm(int id, BytesView view) {
        return terms.get(id, view);
    }

    /** Returns the number of documents that have the term of {@code id}, which may be absent. */
    public int getDocumentCount(int id) {
        return id == BytesTable.ABSENT ? 0 : postings.getDocumentCount(id);
    }

    public long getPostingCount() {
        return postings.getPostingCount();
    }

    /** Positions {@code cursor} before the postings of {@code id}, which may be absent. */
    public void openPostings(int id, PostingCursor cursor) {
        postings.open(id, cursor);
    }

    /** Scans all terms, in no particular order. */
    public Scan scanAll() {
        return new Scan() {
            private int nextId;

            @Override
            public int next() {
                int id = terms.getIds().findNext(nextId);
                nextId = id == IdAllocator.END ? id : id + 1;
                return id;
            }
        };
    }

    /** Scans the terms that start with {@code prefix}, in ascending order. */
    public Scan scanPrefix(Bytes prefix) {
        OrderedIndex index = Objects.requireNonNull(orderedTerms);
        return new Scan() {
            private final BytesBuilder lowerBound = new BytesBuilder().append(prefix);
            private OrderedIndex.@Nullable Cursor cursor;
            private long cursorVersion;

            @Override
            public int next() {
                if (cursor == null || cursorVersion != version) {
                    probe = lowerBound;
                    cursor = index.seek(getKey(lowerBound, 0, 0), PROBE_ID);
                    cursorVersion = version;
                }
                if (!cursor.next()) {
                    return IdAllocator.END;
                }
                Bytes term = terms.get(cursor.getId(), firstView);
                if (term.length() < prefix.length()
                        || !term.slice(0, prefix.length()).equals(prefix)) {
                    return IdAllocator.END;
                }
                lowerBound.clear().append(term).append((byte) 0);
                return cursor.getId();
            }
        };
    }

    /** Scans at least the terms that contain {@code infix}. A term may occur several times. */
    public Scan scanInfix(Bytes infix) {
        OrderedIndex index = suffixes;
        if (index == null || infix.isEmpty()) {
            return scanAll();
        }
        long maxKey = getKey(infix, 0, 0xff);
        return new Scan() {
            private long key = getKey(infix, 0, 0);
            private int id = -1;

            @Override
            public int next() {
                OrderedIndex.Cursor cursor = index.seek(key, id + 1);
                if (!cursor.next() || cursor.getKey() > maxKey) {
                    return IdAllocator.END;
                }
                key = cursor.getKey();
                id = cursor.getId();
                return id;
            }
        };
    }

    /** Starts to index suffixes. A dictionary that already has terms keeps scanning for them. */
    void indexSuffixes() {
        if (size() == 0) {
            suffixes = new OrderedIndex(memory, Integer::compare);
        }
    }

    /** Returns the id of {@code term}. If it is new, the caller must add a posting to it. */
    int intern(Bytes term) {
        int id = terms.find(term);
        if (id != BytesTable.ABSENT) {
            return id;
        }
        id = terms.add(term);
        if (orderedTerms != null) {
            orderedTerms.add(getKey(term, 0, 0), id);
        }
        for (int i = 0; suffixes != null && i < term.length(); i++) {
            suffixes.add(getKey(term, i, 0), id);
        }
        return id;
    }

    /** See {@link PostingLists#prefetchEnd}. */
    int prefetchPostings(int id) {
        return postings.prefetchEnd(id);
    }

    void putPosting(int id, int document, int payload) {
        version++;
        postings.put(id, document, payload);
    }

    /** Removes a posting if it is present, and returns whether that has removed its term. */
    boolean removePosting(int id, int document) {
        version++;
        if (!postings.remove(id, document)) {
            return false;
        }
        Bytes term = terms.get(id, new BytesView());
        if (orderedTerms != null) {
            orderedTerms.remove(getKey(term, 0, 0), id);
        }
        for (int i = 0; suffixes != null && i < term.length(); i++) {
            suffixes.remove(getKey(term, i, 0), id);
        }
        terms.remove(id);
        return true;
    }

    private int compareTerms(int storedId, int id) {
        return terms.get(storedId, firstView)
                .compareTo(id == PROBE_ID ? probe : terms.get(id, secondView));
    }

    /** Returns eight bytes from the offset {@code from} on as a key that sorts as they do. */
    private static long getKey(Bytes term, int from, int padding) {
        long key = 0;
        for (int i = from; i < from + Long.BYTES; i++) {
            key = (key << Byte.SIZE) | (i < term.length() ? term.byteAt(i) & 0xff : padding);
        }
        return key ^ Long.MIN_VALUE;
    }
}
