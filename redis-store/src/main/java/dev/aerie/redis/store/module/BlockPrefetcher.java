package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.store.keyspace.Encoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.KeyHandleStack;
import dev.aerie.redis.store.keyspace.MemberPrefetcher;
import dev.aerie.redis.store.keyspace.RecordLayout;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.memory.Memory;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Prefetches for a batch of off-heap module values that have a block table: each one's table and
 * the start of its root, and then what its type's {@link MemberLocator} names for a member.
 */
public final class BlockPrefetcher {
    private static final int CAPACITY = MemberPrefetcher.CAPACITY;
    private static final int MAX_LINES_PER_MEMBER = 16;
    private static final int LINE_BYTES = 64;

    private static final int MAX_ROOT_LINES = 10;

    /** In a value up to this size, locating a member twice takes longer than its cache misses. */
    private static final int MAX_UNLOCATED_BYTES = 16 * 1024;

    /** A recently used value up to this size is assumed to be in the cache. */
    private static final int MAX_CACHED_BYTES = 128 * 1024;

    private static final int RECENT_INDEX_BITS = 5;
    private static final long MIXING_MULTIPLIER = 0x9e3779b97f4a7c15L;
    private static final MemberLocator NO_LOCATOR = (_, _, _) -> {};

    /** Collects the addresses for the members of {@link #view}. */
    private final class AddressSink implements MemberLocator.Sink {
        private @Nullable BlockView view;
        private int limit;

        @Override
        public void add(int block, int offset) {
            scope.checkEntered();
            if (view != null && !isFull()) {
                long address = view.getAddress(block, offset, 1); // which may throw
                addresses[addressCount++] = address;
            }
        }

        @Override
        public boolean isFull() {
            return addressCount >= limit;
        }
    }

    private final Memory memory;
    private final RecordLayout recordLayout;

    private final BlockTableEncoding tableEncoding;
    private final BlockTable table;
    private final KeyHandle inspector;
    private final CallbackScope scope;
    private final AddressSink sink = new AddressSink();

    private final long[] recentRecords = new long[1 << RECENT_INDEX_BITS];
    private final long[] records = new long[CAPACITY];
    private final Bytes[] members = new Bytes[CAPACITY];

    /** Each is a body at first, and then the address of its root's slot. */
    private final long[] rootSlots = new long[CAPACITY];

    private final long[] addresses = new long[CAPACITY * MAX_LINES_PER_MEMBER];
    private @Nullable MemberLocator[] locators = {};
    private int memberCount;
    private int rootCount;
    private long lastRootRecord;
    private int addressCount;

    /** Keeps the compiler from dropping the loads. */
    @SuppressWarnings("UnusedVariable")
    private long checksum;

    BlockPrefetcher(
            StoreContext context, KeyHandleStack handles, BlockTableEncoding tableEncoding) {

        this.tableEncoding = tableEncoding;
        memory = context.memory();
        recordLayout = context.records();
        table = tableEncoding.table();
        inspector = handles.createInspector();
        scope = new CallbackScope(context);
    }

    /** Returns whether the other methods take the records of {@code encoding}. */
    public boolean accepts(Encoding encoding) {
        return encoding == tableEncoding;
    }

    private long getBody(long record) {
        return memory.getLong(recordLayout.valueAddress(record));
    }

    /** Adds the value in {@code record}. At most {@link MemberPrefetcher#CAPACITY} fit. */
    public void addRoot(long record) {
        if (record != lastRootRecord) {
            lastRootRecord = record;
            rootSlots[rootCount++] = getBody(record);
        }
    }

    /**
     * Loads the added values, one step of the chain from body to root at a time, and forgets them.
     */
    public void prefetchRoots() {
        if (rootCount == 0) {
            return;
        }
        for (int i = 0; i < rootCount; i++) {
            rootSlots[i] = table.getSlot(rootSlots[i], Blocks.ROOT);
        }
        long sum = 0;
        for (int i = 0; i < rootCount; i++) {
            sum += table.getSize(rootSlots[i]) + table.getAddress(rootSlots[i]);
        }
        checksum += sum;
        for (int i = 0; i < rootCount; i++) {
            long root = table.getAddress(rootSlots[i]);
            long end = root + Math.min(table.getSize(rootSlots[i]), MAX_ROOT_LINES * LINE_BYTES);
            for (long address = root; address < end; address = (address | (LINE_BYTES - 1)) + 1) {
                addresses[addressCount++] = address;
            }
        }
        rootCount = 0;
        lastRootRecord = 0;
        loadAddresses();
    }

    /**
     * Adds a member of the value in {@code record}. At most {@link MemberPrefetcher#CAPACITY} fit.
     */
    public void addMember(long record, Bytes member) {
        int recentIndex = (int) ((record * MIXING_MULTIPLIER) >>> (Long.SIZE - RECENT_INDEX_BITS));
        int maxSkippedBytes =
                recentRecords[recentIndex] == record ? MAX_CACHED_BYTES : MAX_UNLOCATED_BYTES;
        recentRecords[recentIndex] = record;
        if (table.getBlockBytes(getBody(record)) > maxSkippedBytes) {
            records[memberCount] = record;
            members[memberCount++] = member;
        }
    }

    /** Loads the added members into the CPU cache, and forgets them. */
    public void prefetchMembers() {
        if (memberCount > 1) { // a single member has no other cache miss to overlap with
            locateMembers();
            loadAddresses();
        }
        memberCount = 0;
    }

    private void loadAddresses() {
        long sum = 0;
        for (int i = 0; i < addressCount; i++) {
            sum += memory.getByte(addresses[i]);
        }
        checksum += sum;
        addressCount = 0;
    }

    private void locateMembers() {
        try (var _ = scope.enter()) {
            for (int i = 0; i < memberCount; i++) {
                if (i == 0 || records[i] != records[i - 1]) {
                    sink.view = (BlockView) inspector.inspect(records[i]);
                }
                sink.limit = addressCount + MAX_LINES_PER_MEMBER;
                locateMember(Objects.requireNonNull(sink.view), members[i]);
            }
        } finally {
            sink.view = null;
            inspector.inspect(0); // closes the segments that a locator has obtained
        }
    }

    private void locateMember(BlockView view, Bytes member) {
        ModuleType type = view.getModuleType();
        if (type.index() >= locators.length) {
            locators = Arrays.copyOf(locators, type.index() + 1);
        }
        try {
            MemberLocator locator = locators[type.index()];
            if (locator == null) {
                locator =
                        type.codec() instanceof MemberLocator.Provider provider
                                ? provider.createMemberLocator()
                                : NO_LOCATOR;
                locators[type.index()] = locator;
            }
            if (type.isTrusted()) {
                locator.locate(view, member, sink);
            } else if (locator != NO_LOCATOR) {
                locateGuarded(locator, view, member);
            }
        } catch (Throwable _) {
            locators[type.index()] = NO_LOCATOR; // the command itself reports a fault of its module
        }
    }

    private void locateGuarded(MemberLocator locator, BlockView view, Bytes member) {
        var blocks = new ScopedBlocks(scope, view);
        try {
            locator.locate(blocks, member.copy(), sink);
        } finally {
            blocks.expire();
        }
    }
}
