package dev.aerie.redis.store;

import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.key.PrefetchedBytes;
import dev.aerie.redis.store.keyspace.Encoding;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.KeyTable;
import dev.aerie.redis.store.keyspace.MemberPrefetcher;
import dev.aerie.redis.store.keyspace.RecordLayout;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.module.BlockPrefetcher;
import org.jspecify.annotations.Nullable;

/**
 * Prefetches into the CPU cache what a batch of commands is about to read.
 *
 * <p>A look-up is a chain of cache misses: bucket, record, and in a large collection another bucket
 * and a member. Taking each step for the whole batch before the next lets the misses overlap. Java
 * has no prefetch instruction, so these are real loads, in loops tight enough for the processor to
 * run ahead. Each key caches its hash and its lookup result.
 */
public final class Prefetcher {
    private static final int CAPACITY = MemberPrefetcher.CAPACITY;

    /** The last byte of a typical record, which may lie on the next cache line. */
    private static final int TYPICAL_LAST_OFFSET = 55;

    private static final int TYPICAL_VALUE_BYTES = 32;
    private static final int LINE_BYTES = 64;

    /** From here on the processor's own prefetching keeps up. */
    private static final int MAX_PREFETCHED_BYTES = 512;

    private final Memory memory;
    private final KeyHasher hasher;
    private final RecordLayout records;
    private final HashIndex index;
    private final StoreContext context;
    private final BlockPrefetcher blockPrefetcher;
    private final KeyTable[] tables = new KeyTable[CAPACITY];
    private final PrefetchedBytes[] keys = new PrefetchedBytes[CAPACITY];
    private final int[] partitions = new int[CAPACITY];
    private final long[] hashes = new long[CAPACITY];
    private final long[] segments = new long[CAPACITY];
    private final long[] items = new long[CAPACITY];
    private final long[] memberHashes = new long[CAPACITY];
    private final long[] memberRecords = new long[CAPACITY];
    private final long[] addresses = new long[CAPACITY * MAX_PREFETCHED_BYTES / LINE_BYTES];
    private final int[] memberKeyIndexes = new int[CAPACITY];
    private final @Nullable PrefetchedBytes[] members = new PrefetchedBytes[CAPACITY];

    /** A bit for each key. */
    private long requestedValues;

    /** A bit for each of {@link #members} that is a position, and for each that is a score. */
    private long seeks;

    private long scoreSeeks;
    private int keyCount;
    private int memberCount;
    private int lastKeyIndex = -1;

    /** Keeps the compiler from dropping the loads. */
    @SuppressWarnings("UnusedVariable")
    private long prefetchChecksum;

    Prefetcher(StoreContext context, BlockPrefetcher blockPrefetcher) {
        this.blockPrefetcher = blockPrefetcher;
        this.context = context;
        this.memory = context.memory();
        this.hasher = context.hasher();
        this.records = context.records();
        this.index = context.keyIndex();
    }

    public void addKey(Database database, PrefetchedBytes key) {
        if (keyCount == CAPACITY) {
            prefetch();
        }
        long hash = hasher.compute(key);
        key.setHash(hash);
        KeyTable table = database.table();
        if (tables[keyCount] != table) { // skips the collector's write barrier in the usual case
            tables[keyCount] = table;
        }
        keys[keyCount] = key;
        partitions[keyCount] = table.partitionOf(key);
        hashes[keyCount] = hash;
        lastKeyIndex = keyCount++;
    }

    /** Has the value of the key that was added last loaded too, if it lies in its record. */
    public void addValue() {
        requestedValues |= 1L << lastKeyIndex;
    }

    /** Adds a member of the key that was added last, and returns false if the batch is full. */
    public boolean addMember(PrefetchedBytes member) {
        if (lastKeyIndex < 0 || memberCount == CAPACITY) {
            return false;
        }
        memberKeyIndexes[memberCount] = lastKeyIndex;
        members[memberCount++] = member;
        return true;
    }

    /**
     * Adds a score or a rank at which the value of the key that was added last will be searched.
     */
    public void addSeek(PrefetchedBytes argument, boolean isScore) {
        if (addMember(argument)) {
            long bit = 1L << (memberCount - 1);
            seeks |= bit;
            scoreSeeks |= isScore ? bit : 0;
        }
    }

    /** Loads what has been added. Nothing may be written to the store between adding and this. */
    public void prefetch() {
        for (int i = 0; i < keyCount; i++) {
            segments[i] = tables[i].findSegment(partitions[i], hashes[i]);
        }
        prefetchItems(hashes, keyCount);
        for (int i = 0; i < keyCount; i++) {
            keys[i].setLookupResult(tables[i], tables[i].generation(hashes[i]), items[i]);
        }
        prefetchValues();
        if (memberCount > 0) {
            prefetchMembers();
        }
        keyCount = 0;
        memberCount = 0;
        seeks = scoreSeeks = 0;
        lastKeyIndex = -1;
    }

    private void prefetchItems(long[] itemHashes, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum +=
                    segments[i] == 0
                            ? 0
                            : memory.getByte(HashIndex.homeBucket(segments[i], itemHashes[i]));
        }
        for (int i = 0; i < count; i++) {
            items[i] = segments[i] == 0 ? 0 : index.findCandidate(segments[i], itemHashes[i]);
        }
        for (int i = 0; i < count; i++) {
            long item = items[i];
            if (item != 0) {
                sum += memory.getByte(item) + memory.getByte(item + TYPICAL_LAST_OFFSET);
            }
        }
        prefetchChecksum = sum;
    }

    /** Prefetches the start of each requested value that extends beyond a typical record. */
    private void prefetchValues() {
        int count = 0;
        for (; requestedValues != 0; requestedValues &= requestedValues - 1) {
            long record = items[Long.numberOfTrailingZeros(requestedValues)];
            int valueLength = record == 0 ? 0 : records.valueLength(record);
            if (valueLength > TYPICAL_VALUE_BYTES) {
                long last = record + Math.min(records.bytes(record), MAX_PREFETCHED_BYTES) - 1;
                for (long at = last; at > record + TYPICAL_LAST_OFFSET; at -= LINE_BYTES) {
                    addresses[count++] = at;
                }
            } else if (valueLength == Long.BYTES
                    && blockPrefetcher.accepts(context.getEncoding(record))) {
                blockPrefetcher.addRoot(record);
            }
        }
        prefetchAddresses(count);
        blockPrefetcher.prefetchRoots();
    }

    private void prefetchMembers() {
        int count = 0;
        int addressCount = 0;
        MemberPrefetcher pending = null;
        for (int i = 0; i < memberCount; i++) {
            long record = items[memberKeyIndexes[i]];
            PrefetchedBytes member = members[i];
            if (record == 0 || member == null) {
                continue;
            }
            Encoding valueEncoding = context.getEncoding(record);
            if (blockPrefetcher.accepts(valueEncoding)) {
                blockPrefetcher.addMember(record, member);
            } else if (valueEncoding instanceof IndirectEncoding encoding) {
                long body = memory.getLong(records.valueAddress(record));
                long root = encoding.getMemberIndex(body);
                MemberPrefetcher own = encoding.getMemberPrefetcher();
                if (own != null) {
                    if (pending != null && pending != own) {
                        pending.prefetch();
                    }
                    pending = own;
                    addTo(own, body, i, member);
                } else if (root != 0) {
                    member.setHash(hasher.compute(member));
                    memberHashes[count] = member.hash();
                    segments[count++] = index.segment(root, member.hash());
                } else {
                    memberRecords[addressCount] = record;
                    addresses[addressCount++] = encoding.getMemberAddress(body, member);
                }
            }
        }
        if (pending != null) {
            pending.prefetch();
        }
        blockPrefetcher.prefetchMembers();
        prefetchItems(memberHashes, count);
        prefetchAddresses(addressCount);
        for (int i = 0; i < addressCount; i++) {
            if (addresses[i] != 0
                    && context.getEncoding(memberRecords[i]) instanceof IndirectEncoding encoding) {
                addresses[i] = encoding.getMemberContentAddress(addresses[i]);
            }
        }
        prefetchAddresses(addressCount);
    }

    private boolean isSeek(int index) {
        return (seeks & (1L << index)) != 0;
    }

    private void addTo(MemberPrefetcher target, long body, int index, PrefetchedBytes argument) {
        if ((scoreSeeks & (1L << index)) != 0) {
            target.addScore(body, Doubles.parse(argument));
        } else if (isSeek(index)) {
            target.addRank(body, Longs.parse(argument));
        } else {
            argument.setHash(hasher.compute(argument));
            target.add(body, argument.hash());
        }
    }

    private void prefetchAddresses(int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += addresses[i] == 0 ? 0 : memory.getByte(addresses[i]);
        }
        prefetchChecksum += sum;
    }
}
