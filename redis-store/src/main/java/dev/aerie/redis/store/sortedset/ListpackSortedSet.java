package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.api.value.SortedSetValue.NO_RANK;
import static dev.aerie.redis.store.listpack.Listpacks.FIRST;
import static dev.aerie.redis.store.listpack.Listpacks.NOT_FOUND;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.listpack.ResizableBlock;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * A small sorted set, as Redis packs it: a listpack of pairs in order, each a member and its score.
 * A whole score is an integer, and any other is text. A pair is identified by its member's offset.
 */
final class ListpackSortedSet {
    /** Up to here, Redis stores a whole score as an integer. */
    private static final double MAX_INTEGER_SCORE = 0x1p62;

    private final ResizableBlock block;
    private final Memory memory;
    private final Listpacks listpacks;
    private final BytesBuilder text = new BytesBuilder();
    private final PairCursor cursor;

    ListpackSortedSet(ResizableBlock block, Memory memory) {
        this.block = block;
        this.memory = memory;
        this.listpacks = new Listpacks(memory);
        this.cursor = new PairCursor();
    }

    void initialize() {
        listpacks.initialize(block.address());
    }

    int size() {
        return listpacks.count(block.address()) / 2;
    }

    /** The member's pair, or {@link Listpacks#NOT_FOUND}. */
    int find(Bytes member) {
        return listpacks.find(block.address(), FIRST, member, 2);
    }

    double score(int pair) {
        long listpack = block.address();
        int at = listpacks.next(listpack, pair);
        return listpacks.isInteger(listpack, at)
                ? (double) listpacks.integer(listpack, at)
                : Doubles.parse(listpacks.read(listpack, at, text));
    }

    long rank(Bytes member) {
        int targetPair = find(member);
        if (targetPair == NOT_FOUND) {
            return NO_RANK;
        }
        int rank = 0;
        for (int pair = FIRST; pair < targetPair; pair = nextPair(pair)) {
            rank++;
        }
        return rank;
    }

    int countUpTo(double score) {
        int count = 0;
        for (int pair = FIRST; pair < end() && score(pair) <= score; pair = nextPair(pair)) {
            count++;
        }
        return count;
    }

    int countBelow(Bytes member, boolean orEqual) {
        int limit = orEqual ? 1 : 0;
        int count = 0;
        for (int pair = FIRST;
                pair < end() && compare(pair, member) < limit;
                pair = nextPair(pair)) {
            count++;
        }
        return count;
    }

    void add(Bytes member, double score) {
        int insertOffset = findInsertOffset(member, score);
        int bytes = Listpacks.bytesOf(member) + bytesOf(score);
        put(
                listpacks.put(
                        listpacks.splice(block, insertOffset, insertOffset, bytes, 2), member),
                score);
    }

    /** Rewrites the score and then moves the pair, so that the record is resized at most once. */
    void updateScore(int pair, Bytes member, double score) {
        int insertOffset = findInsertOffset(member, score);
        int oldEnd = nextPair(pair);
        int scoreAt = listpacks.next(block.address(), pair);
        put(listpacks.splice(block, scoreAt, oldEnd, bytesOf(score), 0), score);
        long listpack = block.address();
        int bytes = nextPair(pair) - pair;
        if (insertOffset < pair) {
            memory.read(listpack + pair, bytes, text);
            memory.copy(
                    listpack + insertOffset, listpack + insertOffset + bytes, pair - insertOffset);
            memory.write(listpack + insertOffset, text);
        } else if (insertOffset > oldEnd) {
            memory.read(listpack + pair, bytes, text);
            memory.copy(listpack + pair + bytes, listpack + pair, insertOffset - oldEnd);
            memory.write(listpack + pair + insertOffset - oldEnd, text);
        }
    }

    void remove(int pair) {
        listpacks.delete(block, pair, 2);
    }

    void removeRange(int from, int to) {
        listpacks.delete(block, pairOf(from), 2 * (to - from));
    }

    Cursor openCursor(int from, int to, boolean ascending) {
        cursor.left = to - from;
        cursor.ascending = ascending;
        if (from < to) {
            cursor.edge = pairOf(ascending ? from : to);
        }
        return cursor;
    }

    /** The first pair that does not come before this member and score, or the end. */
    private int findInsertOffset(Bytes member, double score) {
        int end = end();
        if (end == FIRST || precedes(previousPair(end), member, score)) {
            return end; // members often arrive in order
        }
        int pair = FIRST;
        while (precedes(pair, member, score)) {
            pair = nextPair(pair);
        }
        return pair;
    }

    private boolean precedes(int pair, Bytes member, double score) {
        double own = score(pair);
        return own < score || (own == score && compare(pair, member) < 0);
    }

    private int compare(int pair, Bytes member) {
        return listpacks.read(block.address(), pair, text).compareTo(member);
    }

    private int bytesOf(double score) {
        return isWhole(score)
                ? Listpacks.bytesOf((long) score)
                : Listpacks.bytesOf(formatScore(score));
    }

    private void put(long address, double score) {
        if (isWhole(score)) {
            listpacks.put(address, (long) score);
        } else {
            listpacks.put(address, formatScore(score));
        }
    }

    private Bytes formatScore(double score) {
        return text.clear().appendDouble(score);
    }

    private static boolean isWhole(double score) {
        return Math.abs(score) <= MAX_INTEGER_SCORE && score == (long) score;
    }

    private int pairOf(int rank) {
        return listpacks.seek(block.address(), 2 * rank);
    }

    private int nextPair(int pair) {
        long listpack = block.address();
        return listpacks.next(listpack, listpacks.next(listpack, pair));
    }

    private int previousPair(int pair) {
        long listpack = block.address();
        return listpacks.previous(listpack, listpacks.previous(listpack, pair));
    }

    private int end() {
        return block.length() - 1;
    }

    private final class PairCursor implements Cursor {
        private final OffHeapBytes window = new OffHeapBytes(memory);
        private final BytesBuilder member = new BytesBuilder();
        private boolean ascending;
        private int left;

        /** The offset between the pairs that have been visited and those to come. */
        private int edge;

        private int pair;

        @Override
        public boolean next() {
            if (left <= 0) {
                return false;
            }
            left--;
            pair = ascending ? edge : previousPair(edge);
            edge = ascending ? nextPair(pair) : pair;
            return true;
        }

        @Override
        public double score() {
            return ListpackSortedSet.this.score(pair);
        }

        @Override
        public ByteSource member() {
            return listpacks.view(block.address(), pair, window, member);
        }

        @Override
        public Bytes memberBytes() {
            return listpacks.read(block.address(), pair, member);
        }
    }
}
