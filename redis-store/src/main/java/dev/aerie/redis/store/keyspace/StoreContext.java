package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.value.BitmapValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.listpack.ListpackSender;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.spi.AllocationBudget;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.ExpiryMode;
import dev.aerie.redis.store.spi.StoreCounters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;

/** The state and services that all keys and types of one store share. */
public final class StoreContext {
    private static final long MAX_STRING_BYTES = 1 << 30;

    private final Memory memory = new Memory();
    private final Allocator allocator = new Allocator(memory, bytes -> budget().charge(bytes));
    private final ListpackSender listpackSender = new ListpackSender(memory);
    private final StoreCounters counters = new StoreCounters();
    private final LazyFreeQueue lazyFreeQueue = new LazyFreeQueue(allocator, counters);
    private final TagGenerations generations = new TagGenerations();
    private final Encoding[] encodings = new Encoding[RecordLayout.MAX_ENCODINGS];
    private final ObserverRegistry observers = new ObserverRegistry(this);
    private final List<LongUnaryOperator> relocators = new ArrayList<>();
    private final BitSet hiddenSlots = new BitSet();
    private final Settings settings;
    private final RandomGenerator random;
    private final KeyHasher hasher;
    private final RecordLayout records;
    private final HashIndex keyIndex;
    private final LruLfuClock lruLfuClock;
    private final KeyStatistics statistics;
    private final Setting<Long> maxStringBytes;
    private AllocationBudget budget = AllocationBudget.UNLIMITED;
    private Dataset dataset = new Dataset();
    private int callbackDepth;
    private int encodingCount;
    private long heapBytes;
    private long now;
    private ExpiryMode expiryMode = ExpiryMode.DELETE;
    private boolean limitsStringLength = true;

    public StoreContext(Settings settings, RandomGenerator seeds) {
        this.settings = settings;
        hasher = new KeyHasher(seeds.nextLong());
        random = new SplittableRandom(seeds.nextLong());
        records = new RecordLayout(memory, hasher);
        keyIndex = new HashIndex(memory, allocator, records);
        lruLfuClock = new LruLfuClock(settings, random);
        statistics = new KeyStatistics(memory, random, settings);
        maxStringBytes =
                Setting.ofMemory("proto-max-bulk-len", 512 << 20, 1 << 20, Long.MAX_VALUE)
                        .summary(
                                "The longest argument, and the longest string that a command may make.")
                        .declareIn(settings);
    }

    public Memory memory() {
        return memory;
    }

    public ListpackSender listpackSender() {
        return listpackSender;
    }

    public Allocator allocator() {
        return allocator;
    }

    public AllocationBudget budget() {
        return budget;
    }

    public void setBudget(AllocationBudget budget) {
        this.budget = budget;
    }

    public KeyHasher hasher() {
        return hasher;
    }

    public RecordLayout records() {
        return records;
    }

    public HashIndex keyIndex() {
        return keyIndex;
    }

    TagGenerations generations() {
        return generations;
    }

    public LruLfuClock lruLfuClock() {
        return lruLfuClock;
    }

    public KeyStatistics statistics() {
        return statistics;
    }

    public LazyFreeQueue lazyFreeQueue() {
        return lazyFreeQueue;
    }

    public StoreCounters counters() {
        return counters;
    }

    public ObserverRegistry observers() {
        return observers;
    }

    /** The cluster slots that {@link SlotVisibility} has hidden. */
    public BitSet hiddenSlots() {
        return hiddenSlots;
    }

    /** The dataset being served. */
    public Dataset dataset() {
        return dataset;
    }

    public void setDataset(Dataset dataset) {
        this.dataset = dataset;
    }

    /** Marks the start of a module's callback, during which the store must not be re-entered. */
    public void enterCallback() {
        callbackDepth++;
    }

    public void exitCallback() {
        callbackDepth--;
    }

    public boolean isInCallback() {
        return callbackDepth > 0;
    }

    /** Runs {@code action} as a callback. */
    public void runCallback(Runnable action) {
        enterCallback();
        try {
            action.run();
        } finally {
            exitCallback();
        }
    }

    /**
     * Adds blocks that belong to no key to each compaction pass. {@code relocator} compacts one
     * slice: it takes a cursor and returns the next, where the first and the end are 0.
     */
    public void addRelocator(LongUnaryOperator relocator) {
        relocators.add(relocator);
    }

    List<LongUnaryOperator> relocators() {
        return relocators;
    }

    public Settings settings() {
        return settings;
    }

    public RandomGenerator random() {
        return random;
    }

    /** {@code proto-max-bulk-len}, but no more than a query buffer or a mapping can hold. */
    public long maxArgumentBytes() {
        return Math.min(maxStringBytes.get(), MAX_STRING_BYTES);
    }

    /** The same, unless {@link #setLimitsStringLength} has lifted the limit. */
    public long maxStringBytes() {
        return limitsStringLength ? maxArgumentBytes() : MAX_STRING_BYTES;
    }

    /** As {@link #maxStringBytes}, for a compressed bitmap, whose length takes no memory. */
    public long maxBitmapBytes() {
        long configured = limitsStringLength ? maxStringBytes.get() : Long.MAX_VALUE;
        return Math.min(configured, BitmapValue.MAX_BYTE_LENGTH);
    }

    public void setLimitsStringLength(boolean limits) {
        limitsStringLength = limits;
    }

    public long now() {
        return now;
    }

    public void setTime(long unixMillis) {
        now = unixMillis;
    }

    public void setMonotonicTime(long millis) {
        lruLfuClock.setTime(millis);
    }

    public ExpiryMode expiryMode() {
        return expiryMode;
    }

    public void setExpiryMode(ExpiryMode mode) {
        expiryMode = mode;
    }

    /** Counts data that a type keeps on the Java heap, so that it too is bounded by maxmemory. */
    public void addHeapBytes(long delta) {
        budget.charge(Math.max(delta, 0));
        heapBytes += delta;
    }

    public long heapBytes() {
        return heapBytes;
    }

    public long usedBytes() {
        return allocator.usedBytes() + heapBytes;
    }

    public long touchedBytes() {
        return allocator.touchedBytes() + heapBytes;
    }

    public Encoding getEncoding(long record) {
        return decodeEncoding(records.header(record));
    }

    /** The bytes of {@code record} and of its value's body, which may be estimated. */
    public long getMemoryUsage(long record) {
        return records.bytes(record)
                + (getEncoding(record) instanceof IndirectEncoding encoding
                        ? encoding.getMemoryUsage(records.body(record))
                        : 0);
    }

    public Type<?> getType(long record) {
        return getEncoding(record).getType(records.valueAddress(record));
    }

    /** Returns the lowest RDB version that holds a value of a {@link RecordLayout#getFormat}. */
    int getRdbVersion(int format, RdbFlavour flavour) {
        return getEncodingOfFormat(format).getRdbVersion(flavour, format % 2 != 0);
    }

    Encoding getEncodingOfFormat(int format) {
        return encodings[format / 2];
    }

    int formatCount() {
        return 2 * encodingCount;
    }

    List<Encoding> encodings() {
        return Arrays.asList(encodings).subList(0, encodingCount);
    }

    Encoding decodeEncoding(long header) {
        return encodings[RecordLayout.getEncodingId(header)];
    }

    /** Assigns {@code encoding} the id by which records refer to it. */
    public <F extends Encoding> F register(F encoding) {
        encodings[encodingCount] = encoding;
        encoding.assignId(encodingCount++);
        return encoding;
    }
}
