package dev.aerie.redis.store.sortedset;

import static dev.aerie.redis.api.value.SortedSetValue.NO_RANK;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import dev.aerie.redis.api.value.SortedSetValue.Visitor;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.MemberPrefetcher;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.Arrays;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** Sorted sets in a {@link RankTree}, whose header is the body. */
final class RankTreeEncoding extends IndirectEncoding {
    /** Marks a compaction cursor as a leaf id. A position in the index is always even. */
    private static final long IN_TREE = 1;

    private static final int LEAVES_PER_SLICE = 64;
    private static final int RELOCATED_BYTES_PER_SLICE = 256 * 1024;

    /** A larger set is saved in slices. */
    private static final int MAX_UNSLICED_BYTES = 48 * 1024;

    /** A member's score and its share of the tree and the index. */
    private static final int MEMBER_OVERHEAD_BYTES = 24;

    private final StoreContext context;
    private final TreeStorage storage;
    private final RankTree tree;
    private final TreePosition position;
    private final TreePrefetcher prefetcher;
    private final RunInserter runInserter;

    RankTreeEncoding(StoreContext context) {
        super(Type.SORTED_SET, "btree");
        this.context = context;
        storage = new TreeStorage(context);
        tree = new RankTree(storage);
        position = new TreePosition(storage);
        prefetcher = new TreePrefetcher(storage);
        runInserter = new RunInserter(storage, tree);
    }

    RunInserter getRunInserter() {
        return runInserter;
    }

    TreeCursor newCursor(KeyHandle handle) {
        return new TreeCursor(storage, handle);
    }

    /** Makes a set of the {@code size} members that the cursor has left, and returns its body. */
    long create(Cursor source, long size) {
        long body = storage.createTree(size);
        try {
            var filler = new TreeFiller(storage, tree, body);
            try {
                while (source.next()) {
                    Bytes member = source.memberBytes();
                    context.budget().reserve((long) member.length() + MEMBER_OVERHEAD_BYTES);
                    filler.add(member, source.score());
                }
            } finally {
                filler.flush();
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            context.lazyFreeQueue().free(() -> freeSlice(body));
            throw e;
        }
        return body;
    }

    long size(long body) {
        return storage.getSize(body);
    }

    double score(long body, Bytes member) {
        return position.seekMember(body, storage.hasher.hash(member), member)
                ? storage.leaves.getScore(position.getLeaf(), position.getSlot())
                : Double.NaN;
    }

    long rank(long body, Bytes member) {
        return position.seekMember(body, storage.hasher.hash(member), member)
                ? position.computeRank()
                : NO_RANK;
    }

    long countBelow(long body, Bytes member, boolean orEqual) {
        position.seekPastMembers(body, member, orEqual);
        return position.computeRank();
    }

    double put(KeyHandle handle, Bytes member, double score) {
        long body = handle.body();
        if (!storage.index.hasFreeId(body)) {
            throw Errors.of("the sorted set has reached its maximum size");
        }
        long hash = storage.hasher.hash(member);
        if (!position.seekMember(body, hash, member)) {
            handle.beforeWrite();
            tree.add(body, hash, member, score);
            return Double.NaN;
        }
        long leaf = position.getLeaf();
        int slot = position.getSlot();
        double oldScore = storage.leaves.getScore(leaf, slot);
        if (oldScore != score) {
            handle.beforeWrite();
            tree.changeScore(body, leaf, slot, hash, member, score);
        }
        return oldScore;
    }

    boolean remove(KeyHandle handle, Bytes member) {
        long hash = storage.hasher.hash(member);
        if (!position.seekMember(handle.body(), hash, member)) {
            return false;
        }
        long leaf = position.getLeaf();
        int slot = position.getSlot();
        handle.beforeWrite();
        tree.remove(handle.body(), leaf, slot, hash);
        return true;
    }

    void removeRange(KeyHandle handle, long from, long to) {
        handle.beforeWrite();
        tree.removeRange(handle.body(), from, to - from);
    }

    long scan(KeyHandle handle, long cursor, long count, Visitor visitor) {
        long body = handle.body();
        var found = new LongArrayList();
        long next =
                storage.index
                        .getIndex()
                        .scanPage(storage.index.getRoot(body), cursor, count, found);
        TreeCursor reader = newCursor(handle);
        long[] items = found.toLongArray();
        // One item stands for all members of its leaf that have its hash bits.
        Arrays.sort(items);
        for (int i = 0; i < items.length; i++) {
            if (i == 0 || items[i] != items[i - 1]) {
                visitMembers(body, items[i], reader, visitor);
            }
        }
        return next;
    }

    private void visitMembers(long body, long item, TreeCursor reader, Visitor visitor) {
        LeafLayout leaves = storage.leaves;
        int id = LeafIndex.getId(item);
        long leaf = storage.index.getLeaf(body, id);
        long candidates = leaves.findSlotsWithTag(leaf, LeafIndex.getItemLeafTag(item));
        for (long slots = candidates; slots != 0; slots &= slots - 1) {
            int slot = Long.numberOfTrailingZeros(slots);
            if (Long.bitCount(candidates) == 1
                    || LeafIndex.createItem(leaves.computeHash(leaf, slot, storage.hasher), id)
                            == item) {
                visitor.visit(reader.copyMember(leaf, slot), leaves.getScore(leaf, slot));
            }
        }
    }

    @Override
    public MemberPrefetcher getMemberPrefetcher() {
        return prefetcher;
    }

    @Override
    protected long getSize(long body) {
        return size(body);
    }

    @Override
    protected boolean isEmpty(long body) {
        return size(body) == 0;
    }

    @Override
    protected long getMemoryUsage(long body) {
        return storage.getTotalBytes(body);
    }

    @Override
    protected long copy(long body) {
        context.budget().reserve(storage.getTotalBytes(body));
        return new TreeCopier(storage).copyTree(body);
    }

    @Override
    protected boolean freeSlice(long body) {
        return storage.freeSlice(body);
    }

    @Override
    protected long relocateBody(long body) {
        return storage.relocateHeader(body);
    }

    @Override
    protected long relocateSlice(long body, long cursor) {
        if ((cursor & IN_TREE) != 0) {
            return relocateLeaves(body, (int) (cursor >>> 1));
        }
        HashIndex index = storage.index.getIndex();
        index.relocateSegment(storage.index.getRoot(body), cursor);
        long next = index.nextSegment(storage.index.getRoot(body), cursor);
        return next != 0 ? next : relocateLeaves(body, 1);
    }

    private long relocateLeaves(long body, int firstId) {
        long targetBytes = storage.allocator.relocatedBytes() + RELOCATED_BYTES_PER_SLICE;
        for (int id = firstId; id < storage.index.getIdLimit(body); id++) {
            if (id - firstId == LEAVES_PER_SLICE
                    || storage.allocator.relocatedBytes() > targetBytes) {
                return (long) id << 1 | IN_TREE;
            }
            long leaf = storage.index.getLeaf(body, id);
            if (leaf != 0) {
                storage.relocateLeaf(body, leaf);
            }
        }
        return 0;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        var writer = new TreeEntryWriter(storage.leaves);
        var leafStart = new TreePosition(storage);
        TreeEntryWriter.writeHeader(size(body), sink);
        for (long rank = 0; rank < size(body); ) {
            leafStart.seekRank(body, rank);
            for (int slot = 0;
                    slot < storage.leaves.getCount(leafStart.getLeaf());
                    slot++, rank++) {
                writer.select(leafStart.getLeaf(), slot);
                sink.write(writer);
            }
        }
        sink.end();
    }

    @Override
    protected @Nullable ValueSnapshot freeze(long body) {
        return storage.getBlockBytes(body) <= MAX_UNSLICED_BYTES ? null : storage.freeze(body);
    }
}
