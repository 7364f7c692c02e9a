package dev.aerie.modules.probabilistic.cuckoo;

import static dev.aerie.modules.probabilistic.common.Commands.declareInsert;
import static dev.aerie.modules.probabilistic.common.Commands.declareRead;
import static dev.aerie.modules.probabilistic.common.Commands.declareWrite;
import static dev.aerie.modules.probabilistic.common.Commands.parseLong;
import static dev.aerie.modules.probabilistic.common.Commands.replyWithField;
import static dev.aerie.modules.probabilistic.common.Commands.require;
import static dev.aerie.modules.probabilistic.common.Commands.requireArity;
import static dev.aerie.modules.probabilistic.common.FilterSettings.MAX_CAPACITY;
import static dev.aerie.modules.probabilistic.cuckoo.CuckooCodec.TYPE;

import dev.aerie.modules.probabilistic.common.Chunks;
import dev.aerie.modules.probabilistic.common.Commands;
import dev.aerie.modules.probabilistic.common.FilterSettings;
import dev.aerie.modules.probabilistic.common.SubFilterChain;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;

/** The {@code CF.*} commands. */
public final class CuckooCommands {
    private static final String NOT_FOUND = "ERR not found";
    private static final String ITEM_EXISTS = "ERR item exists";
    private static final String INVALID_POSITION = "Invalid position";
    private static final String UNKNOWN_ARGUMENT = "Unknown argument received";
    private static final String INSERT_SYNTAX =
            "key [CAPACITY capacity:integer] [NOCREATE] ITEMS item...";

    /**
     * Each insertion searches all sub-filters, and {@code cf-max-expansions} is checked only once.
     */
    private static final int MAX_FILTERS_PER_COMMAND = 1_024;

    // The overhead that Redis includes in a filter's size.
    private static final int FILTER_OVERHEAD_BYTES = 40;
    private static final int SUB_FILTER_OVERHEAD_BYTES = 16;

    private final FilterSettings settings;
    private final CuckooFilter filter = new CuckooFilter();

    public CuckooCommands(FilterSettings settings) {
        this.settings = settings;
    }

    public void install(Registrar registrar) {
        registrar.add(TYPE);
        registrar.addInCategory(
                "cuckoo",
                declareInsert("cf.reserve", -3, "1.0.0")
                        .flags(Flag.FAST)
                        .summary("Creates a cuckoo filter with a capacity.")
                        .syntax(
                                "key capacity:integer [BUCKETSIZE bucketsize:integer] [MAXITERATIONS maxiterations:integer] [EXPANSION expansion:integer]")
                        .handler(this::reserve),
                declareInsert("cf.add", 3, "1.0.0")
                        .flags(Flag.FAST)
                        .member(2)
                        .summary("Adds an item to a cuckoo filter, which it creates if need be.")
                        .syntax("key item")
                        .handler((call, db, reply) -> addItem(call, db, reply, false)),
                declareInsert("cf.addnx", 3, "1.0.0")
                        .flags(Flag.FAST)
                        .member(2)
                        .summary("Adds an item to a cuckoo filter, unless it may be there.")
                        .syntax("key item")
                        .handler((call, db, reply) -> addItem(call, db, reply, true)),
                declareInsert("cf.insert", -4, "1.0.0")
                        .flags(Flag.FAST)
                        .summary(
                                "Adds items to a cuckoo filter, which it can create with the given capacity.")
                        .syntax(INSERT_SYNTAX)
                        .handler((call, db, reply) -> insert(call, db, reply, false)),
                declareInsert("cf.insertnx", -4, "1.0.0")
                        .flags(Flag.FAST)
                        .summary("Adds each item to a cuckoo filter, unless it may be there.")
                        .syntax(INSERT_SYNTAX)
                        .handler((call, db, reply) -> insert(call, db, reply, true)),
                declareRead("cf.exists", 3, "1.0.0")
                        .flags(Flag.FAST)
                        .member(2)
                        .summary("Tests whether an item may be in a cuckoo filter.")
                        .syntax("key item")
                        .handler(this::testItems),
                declareRead("cf.mexists", -3, "1.0.0")
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .summary("Tests whether each of several items may be in a cuckoo filter.")
                        .syntax("key item...")
                        .handler((call, db, reply) -> {
                            reply.array(call.count() - 2L);
                            testItems(call, db, reply);
                        }),
                declareRead("cf.count", 3, "1.0.0")
                        .flags(Flag.FAST)
                        .member(2)
                        .summary("Estimates how often an item is in a cuckoo filter.")
                        .syntax("key item")
                        .handler(this::countItem),
                Command.named("cf.del")
                        .arity(3)
                        .since("1.0.0")
                        .flags(Flag.WRITE, Flag.FAST)
                        .key(1, KeyFlag.RW, KeyFlag.DELETE)
                        .member(2)
                        .summary("Removes one occurrence of an item from a cuckoo filter.")
                        .syntax("key item")
                        .handler(this::removeItem),
                Command.named("cf.compact")
                        .arity(2)
                        .since("2.2.0")
                        .flags(Flag.WRITE)
                        .key(1, KeyFlag.RW, KeyFlag.UPDATE)
                        .summary(
                                "Moves a cuckoo filter's items to earlier sub-filters, and frees the emptied ones.")
                        .syntax("key")
                        .handler(this::compact),
                declareRead("cf.info", 2, "1.0.0")
                        .flags(Flag.FAST)
                        .tips("dont_cache")
                        .summary("Describes a cuckoo filter.")
                        .syntax("key")
                        .handler(this::replyWithInfo),
                declareRead("cf.debug", 2, "1.0.0")
                        .tips("dont_cache")
                        .summary("Describes a cuckoo filter in one line.")
                        .syntax("key")
                        .handler(this::replyWithSummary),
                declareRead("cf.scandump", 3, "1.0.0")
                        .tips("dont_cache")
                        .summary("Returns the next chunk of a cuckoo filter, for CF.LOADCHUNK.")
                        .syntax("key iterator:integer")
                        .handler(this::dumpChunk),
                declareWrite("cf.loadchunk", 4, "1.0.0", KeyFlag.RW, KeyFlag.UPDATE)
                        .summary("Restores a chunk that CF.SCANDUMP has returned.")
                        .syntax("key iterator:integer data")
                        .handler(this::loadChunk));
    }

    private static BlockValue openExisting(Call call, Db db) {
        return Commands.openExisting(db, call.arg(1), TYPE, Db.Access.READ, NOT_FOUND);
    }

    private void reserve(Call call, Db db, Reply reply) {
        requireArity(call, call.count() % 2 == 1);
        long capacity = parseLong(call, 2, "Bad capacity");
        int bucketSize = settings.cuckooBucketSize.get();
        int maxIterations = settings.cuckooMaxIterations.get();
        int expansion = settings.cuckooExpansion.get();
        for (int index = 3; index < call.count(); index += 2) {
            if (call.is(index, "BUCKETSIZE")) {
                bucketSize =
                        parseOption(
                                call, index + 1, "BUCKETSIZE", 1, FilterSettings.MAX_BUCKET_SIZE);
            } else if (call.is(index, "MAXITERATIONS")) {
                maxIterations =
                        parseOption(
                                call, index + 1, "MAXITERATIONS", 1, FilterSettings.MAX_ITERATIONS);
            } else {
                require(call.is(index, "EXPANSION"), UNKNOWN_ARGUMENT);
                expansion =
                        parseOption(call, index + 1, "EXPANSION", 0, FilterSettings.MAX_EXPANSION);
            }
        }
        require(
                capacity >= 2L * bucketSize && capacity <= MAX_CAPACITY,
                "Capacity must be in the range [2 * BUCKETSIZE, " + MAX_CAPACITY + "]");
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            require(!value.exists(), ITEM_EXISTS);
            create(
                    call,
                    db,
                    value,
                    CuckooHeader.forCapacity(capacity, bucketSize, maxIterations, expansion));
        }
        reply.ok();
    }

    private static int parseOption(Call call, int index, String name, int min, int max) {
        long number = parseLong(call, index, "Couldn't parse " + name);
        if (number < min || number > max) {
            throw new CommandException(
                    name + ": value must be in the range [" + min + ", " + max + "]");
        }
        return (int) number;
    }

    private void create(Call call, Db db, BlockValue value, CuckooHeader header) {
        filter.create(db, value, header);
        Chunks.propagateHeader(call, "CF.LOADCHUNK", header.encode());
    }

    /**
     * Creates a missing filter, and rejects one that is at {@code cf-max-expansions}. A replayed
     * command has passed that check under the setting of its time.
     */
    private void prepareInsertion(Call call, Db db, BlockValue value, long capacity) {
        boolean exists = value.exists();
        require(
                (exists ? SubFilterChain.getCount(value) : 1) < settings.cuckooMaxFilterCount.get()
                        || db.isReplaying(),
                "Maximum expansions reached");
        if (!exists) {
            int bucketSize = settings.cuckooBucketSize.get();
            require(capacity >= 2L * bucketSize, "ERR Could not create filter");
            create(
                    call,
                    db,
                    value,
                    CuckooHeader.forCapacity(
                            capacity,
                            bucketSize,
                            settings.cuckooMaxIterations.get(),
                            settings.cuckooExpansion.get()));
            call.propagate(call.command().name()).add(call, 1, call.count());
        }
    }

    private void addItem(Call call, Db db, Reply reply, boolean isUnique) {
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            prepareInsertion(call, db, value, settings.cuckooCapacity.get());
            filter.select(call.arg(2));
            boolean isSkipped = isUnique && filter.contains(value);
            if (!isSkipped) {
                CuckooFilter.AddResult result = filter.add(value, Integer.MAX_VALUE);
                require(result != CuckooFilter.AddResult.FULL, "Filter is full");
                require(result != CuckooFilter.AddResult.TOO_LARGE, "ERR Insufficient memory");
            }
            reply.bool(!isSkipped);
        }
    }

    private void insert(Call call, Db db, Reply reply, boolean isUnique) {
        long capacity = settings.cuckooCapacity.get();
        boolean mayCreate = true;
        int index = 2;
        for (; index < call.count() && !call.is(index, "ITEMS"); index++) {
            if (call.is(index, "NOCREATE")) {
                mayCreate = false;
            } else {
                require(call.is(index, "CAPACITY"), UNKNOWN_ARGUMENT);
                requireArity(call, ++index < call.count());
                capacity = parseLong(call, index, "Bad capacity");
                require(
                        (capacity >= 2L * settings.cuckooBucketSize.get() || db.isReplaying())
                                && capacity <= MAX_CAPACITY,
                        "Capacity must be in the range [cf-bucket-size * 2, " + MAX_CAPACITY + "]");
            }
        }
        requireArity(call, index + 1 < call.count());
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            require(mayCreate || value.exists(), NOT_FOUND);
            prepareInsertion(call, db, value, capacity);
            addItems(call, index + 1, value, reply, isUnique);
        }
    }

    private void addItems(
            Call call, int firstItem, BlockValue value, Reply reply, boolean isUnique) {
        int maxFilterCount = SubFilterChain.getCount(value) + MAX_FILTERS_PER_COMMAND;
        reply.array((long) call.count() - firstItem);
        for (int index = firstItem; index < call.count(); index++) {
            filter.select(call.arg(index));
            if (isUnique && filter.contains(value)) {
                reply.integer(0);
                continue;
            }
            boolean isAdded = filter.add(value, maxFilterCount) == CuckooFilter.AddResult.ADDED;
            if (reply.isResp3() && !isUnique) {
                reply.bool(isAdded);
            } else {
                reply.integer(isAdded ? 1 : -1);
            }
        }
    }

    /** As in Redis, a key of another type has no items. */
    private void testItems(Call call, Db db, Reply reply) {
        try (var value = Commands.openIfPresent(db, call.arg(1), TYPE, Db.Access.READ)) {
            for (int index = 2; index != call.count(); index++) {
                reply.bool(value != null && filter.select(call.arg(index)).contains(value));
            }
        }
    }

    private void countItem(Call call, Db db, Reply reply) {
        try (var value = Commands.openIfPresent(db, call.arg(1), TYPE, Db.Access.READ)) {
            reply.integer(value == null ? 0 : filter.select(call.arg(2)).count(value));
        }
    }

    private void removeItem(Call call, Db db, Reply reply) {
        try (var value = Commands.openIfPresent(db, call.arg(1), TYPE, Db.Access.WRITE)) {
            if (value == null) {
                throw new CommandException("Not found");
            }
            reply.bool(filter.select(call.arg(2)).remove(value));
        }
    }

    private void compact(Call call, Db db, Reply reply) {
        try (Value key = db.forWrite(call.arg(1), Type.ANY)) {
            require(key.type() == TYPE, "Cuckoo filter was not found");
            filter.compact(key.as(TYPE), true);
        }
        reply.ok();
    }

    private CuckooHeader readHeader(Call call, Db db) {
        try (var value = openExisting(call, db)) {
            return filter.readHeader(value);
        }
    }

    private void replyWithInfo(Call call, Db db, Reply reply) {
        CuckooHeader header = readHeader(call, db);
        reply.map(8);
        replyWithField(
                reply,
                "Size",
                FILTER_OVERHEAD_BYTES
                        + header.filterCount() * SUB_FILTER_OVERHEAD_BYTES
                        + header.getArrayBytes());
        replyWithField(reply, "Number of buckets", header.bucketCount());
        replyWithField(reply, "Number of filters", header.filterCount());
        replyWithField(reply, "Number of items inserted", header.itemCount());
        replyWithField(reply, "Number of items deleted", header.deleteCount());
        replyWithField(reply, "Bucket size", header.bucketSize());
        replyWithField(reply, "Expansion rate", header.expansion());
        replyWithField(reply, "Max iterations", header.maxIterations());
    }

    private void replyWithSummary(Call call, Db db, Reply reply) {
        CuckooHeader header = readHeader(call, db);
        reply.bulk(
                "bktsize:%s buckets:%s items:%s deletes:%s filters:%s max_iterations:%s expansion:%s"
                        .formatted(
                                header.bucketSize(),
                                header.bucketCount(),
                                header.itemCount(),
                                header.deleteCount(),
                                header.filterCount(),
                                header.maxIterations(),
                                header.expansion()));
    }

    /** As in Redis, a filter without items has no chunks. */
    private void dumpChunk(Call call, Db db, Reply reply) {
        long iterator = parseLong(call, 2, 0, Long.MAX_VALUE, INVALID_POSITION);
        try (var value = openExisting(call, db)) {
            CuckooHeader header = filter.readHeader(value);
            reply.array(2);
            if (header.itemCount() != 0 && iterator == 0) {
                reply.integer(Chunks.HEADER_ITERATOR);
                reply.bulk(header.encode());
            } else if (header.itemCount() == 0
                    || !Chunks.replyWithNext(filter.getTable().chain, value, iterator, reply)) {
                reply.integer(0);
                reply.nullValue();
            }
        }
    }

    private void loadChunk(Call call, Db db, Reply reply) {
        long iterator = parseLong(call, 2, INVALID_POSITION);
        require(iterator != 0, INVALID_POSITION);
        Bytes chunk = call.arg(3);
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            if (iterator == Chunks.HEADER_ITERATOR) {
                require(!value.exists(), ITEM_EXISTS);
                filter.create(db, value, decodeHeader(chunk));
            } else {
                require(value.exists(), NOT_FOUND);
                require(
                        !chunk.isEmpty()
                                && Chunks.load(filter.getTable().chain, value, iterator, chunk)
                                        == Chunks.LoadResult.LOADED,
                        "Couldn't load chunk!");
            }
        }
        reply.ok();
    }

    private static CuckooHeader decodeHeader(Bytes chunk) {
        require(chunk.length() == CuckooHeader.ENCODED_BYTES, "Invalid header");
        try {
            return CuckooHeader.decode(chunk);
        } catch (IllegalArgumentException _) {
            throw new CommandException("Couldn't create filter!");
        }
    }
}
