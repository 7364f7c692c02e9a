package dev.aerie.modules.probabilistic.bloom;

import static dev.aerie.modules.probabilistic.bloom.BloomCodec.TYPE;
import static dev.aerie.modules.probabilistic.common.Commands.declareInsert;
import static dev.aerie.modules.probabilistic.common.Commands.declareRead;
import static dev.aerie.modules.probabilistic.common.Commands.declareWrite;
import static dev.aerie.modules.probabilistic.common.Commands.parseDouble;
import static dev.aerie.modules.probabilistic.common.Commands.parseLong;
import static dev.aerie.modules.probabilistic.common.Commands.require;
import static dev.aerie.modules.probabilistic.common.Commands.requireArity;
import static dev.aerie.modules.probabilistic.common.FilterSettings.MAX_CAPACITY;
import static dev.aerie.modules.probabilistic.common.FilterSettings.MAX_ERROR_RATE;
import static dev.aerie.modules.probabilistic.common.FilterSettings.MAX_EXPANSION;

import dev.aerie.modules.probabilistic.common.Chunks;
import dev.aerie.modules.probabilistic.common.Commands;
import dev.aerie.modules.probabilistic.common.FilterSettings;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;
import java.util.List;

/** The {@code BF.*} commands. */
public final class BloomCommands {
    private static final String NOT_FOUND = "ERR not found";
    private static final String BAD_DATA = "ERR received bad data";
    private static final String UNKNOWN_ARGUMENT = "Unknown argument received";

    private final FilterSettings settings;
    private final BloomFilter filter = new BloomFilter();

    public BloomCommands(FilterSettings settings) {
        this.settings = settings;
    }

    public void install(Registrar registrar) {
        registrar.add(TYPE);
        registrar.addInCategory(
                "bloom",
                declareInsert("bf.reserve", -4, "1.0.0")
                        .flags(Flag.FAST)
                        .summary("Creates a Bloom filter with an error rate and a capacity.")
                        .syntax(
                                "key error_rate:double capacity:integer [EXPANSION expansion:integer] [NONSCALING]")
                        .handler(this::reserve),
                declareInsert("bf.add", 3, "1.0.0")
                        .flags(Flag.FAST)
                        .member(2)
                        .summary("Adds an item to a Bloom filter, which it creates if need be.")
                        .syntax("key item")
                        .handler((call, db, reply) -> addWithDefaults(call, db, reply, false)),
                declareInsert("bf.madd", -3, "1.0.0")
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .summary("Adds items to a Bloom filter, which it creates if need be.")
                        .syntax("key item...")
                        .handler((call, db, reply) -> addWithDefaults(call, db, reply, true)),
                declareInsert("bf.insert", -4, "1.0.0")
                        .flags(Flag.FAST)
                        .summary(
                                "Adds items to a Bloom filter, which it can create with the given parameters.")
                        .syntax(
                                "key [CAPACITY capacity:integer] [ERROR error:double] [EXPANSION expansion:integer] [NOCREATE] [NONSCALING] ITEMS item...")
                        .handler(this::insert),
                declareRead("bf.exists", 3, "1.0.0")
                        .flags(Flag.FAST)
                        .member(2)
                        .summary("Tests whether an item may be in a Bloom filter.")
                        .syntax("key item")
                        .handler(this::testItems),
                declareRead("bf.mexists", -3, "1.0.0")
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .summary("Tests whether each of several items may be in a Bloom filter.")
                        .syntax("key item...")
                        .handler((call, db, reply) -> {
                            reply.array(call.count() - 2L);
                            testItems(call, db, reply);
                        }),
                declareRead("bf.card", 2, "2.4.4")
                        .flags(Flag.FAST)
                        .summary(
                                "Returns the number of items that a Bloom filter has taken as new.")
                        .syntax("key")
                        .handler(BloomCommands::countItems),
                declareRead("bf.info", -2, "1.0.0")
                        .flags(Flag.FAST)
                        .tips("dont_cache")
                        .summary("Describes a Bloom filter.")
                        .syntax("key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION]")
                        .handler((call, db, reply) -> {
                            requireArity(call, call.count() <= 3);
                            try (var value = openExisting(call, db)) {
                                BloomInfo.replyWithInfo(
                                        call, BloomHeader.read(filter, value), reply);
                            }
                        }),
                declareRead("bf.debug", 2, "1.0.0")
                        .tips("dont_cache")
                        .summary("Describes each sub-filter of a Bloom filter.")
                        .syntax("key")
                        .handler((call, db, reply) -> {
                            try (var value = openExisting(call, db)) {
                                BloomInfo.replyWithSubFilters(
                                        BloomHeader.read(filter, value), reply);
                            }
                        }),
                declareRead("bf.scandump", 3, "1.0.0")
                        .tips("dont_cache")
                        .summary("Returns the next chunk of a Bloom filter, for BF.LOADCHUNK.")
                        .syntax("key iterator:integer")
                        .handler(this::dumpChunk),
                declareWrite("bf.loadchunk", 4, "1.0.0", KeyFlag.RW, KeyFlag.UPDATE)
                        .summary("Restores a chunk that BF.SCANDUMP has returned.")
                        .syntax("key iterator:integer data")
                        .handler(this::loadChunk));
    }

    private static BlockValue openExisting(Call call, Db db) {
        return Commands.openExisting(db, call.arg(1), TYPE, Db.Access.READ, NOT_FOUND);
    }

    private void reserve(Call call, Db db, Reply reply) {
        requireArity(call, call.count() <= 7);
        double errorRate = parseDouble(call, 2, "ERR bad error rate");
        require(
                errorRate > 0 && errorRate < 1,
                "ERR error rate must be in the range (0.000000, 1.000000)");
        long capacity = parseLong(call, 3, "ERR bad capacity");
        require(
                capacity >= 1 && capacity <= MAX_CAPACITY,
                "ERR capacity must be in the range [1, " + MAX_CAPACITY + "]");
        long expansion = settings.bloomExpansion.get();
        boolean hasExpansion = false;
        boolean isNonScaling = false;
        for (int index = 4; index < call.count(); index++) {
            if (call.is(index, "NONSCALING")) {
                isNonScaling = true;
            } else {
                require(call.is(index, "EXPANSION"), UNKNOWN_ARGUMENT);
                require(++index < call.count(), "ERR no expansion");
                expansion = parseLong(call, index, "ERR bad expansion");
                hasExpansion = true;
            }
        }
        require(
                !(isNonScaling && hasExpansion && expansion != 0),
                "Nonscaling filters cannot expand");
        require(
                expansion >= 0 && expansion <= MAX_EXPANSION,
                "ERR expansion must be in the range [0, " + MAX_EXPANSION + "]");
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            require(!value.exists(), "ERR item exists");
            create(call, db, value, createHeader(capacity, errorRate, expansion, isNonScaling));
        }
        reply.ok();
    }

    private static BloomHeader createHeader(
            long capacity, double errorRate, long expansion, boolean isNonScaling) {
        boolean isScaling = !isNonScaling && expansion != 0;
        SubFilter first =
                BloomFilter.createFirstSubFilter(
                        capacity, Math.min(errorRate, MAX_ERROR_RATE), isScaling);
        if (first == null) {
            throw Errors.of("Insufficient memory to create filter");
        }
        int options =
                BloomFilter.EXACT_SIZE
                        | BloomFilter.HASH_64
                        | (isScaling ? 0 : BloomFilter.NON_SCALING);
        return new BloomHeader(options, expansion, List.of(first));
    }

    private void create(Call call, Db db, BlockValue value, BloomHeader header) {
        header.create(filter, db, value);
        Chunks.propagateHeader(call, "BF.LOADCHUNK", header.encode());
    }

    private void createForItems(
            Call call, Db db, BlockValue value, BloomHeader header, int firstItem) {
        create(call, db, value, header);
        call.propagate("BF.MADD").add(call.arg(1)).add(call, firstItem, call.count());
    }

    private void addWithDefaults(Call call, Db db, Reply reply, boolean repliesWithArray) {
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            if (!value.exists()) {
                createForItems(
                        call,
                        db,
                        value,
                        createHeader(
                                settings.bloomCapacity.get(),
                                settings.bloomErrorRate.get(),
                                settings.bloomExpansion.get(),
                                false),
                        2);
            }
            if (repliesWithArray) {
                addItems(call, 2, value, reply);
            } else {
                addItem(call.arg(2), value, reply);
            }
        }
    }

    private void insert(Call call, Db db, Reply reply) {
        long capacity = settings.bloomCapacity.get();
        double errorRate = settings.bloomErrorRate.get();
        long expansion = settings.bloomExpansion.get();
        boolean isNonScaling = false;
        boolean mayCreate = true;
        int index = 2;
        for (; index < call.count() && !call.is(index, "ITEMS"); index++) {
            if (call.is(index, "NOCREATE")) {
                mayCreate = false;
            } else if (call.is(index, "NONSCALING")) {
                isNonScaling = true;
            } else if (call.is(index, "CAPACITY")) {
                requireArity(call, ++index < call.count());
                capacity = parseLong(call, index, 1, MAX_CAPACITY, "Bad capacity");
            } else if (call.is(index, "EXPANSION")) {
                requireArity(call, ++index < call.count());
                expansion = parseLong(call, index, 0, MAX_EXPANSION, "Bad expansion");
            } else {
                require(call.is(index, "ERROR"), UNKNOWN_ARGUMENT);
                requireArity(call, ++index < call.count());
                errorRate = parseDouble(call, index, "Bad error rate");
                require(errorRate > 0 && errorRate < 1, "Bad error rate");
            }
        }
        int firstItem = index + 1;
        requireArity(call, firstItem < call.count());
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            if (!value.exists()) {
                require(mayCreate, NOT_FOUND);
                createForItems(
                        call,
                        db,
                        value,
                        createHeader(capacity, errorRate, expansion, isNonScaling),
                        firstItem);
            }
            addItems(call, firstItem, value, reply);
        }
    }

    /** The reply ends with the first item that a non-scaling filter has no capacity for. */
    private void addItems(Call call, int firstItem, BlockValue value, Reply reply) {
        reply.begin();
        int index = firstItem;
        boolean isFull = false;
        while (index < call.count() && !isFull) {
            isFull = addItem(call.arg(index++), value, reply) == BloomFilter.AddResult.FULL;
        }
        reply.endArray((long) index - firstItem);
    }

    private BloomFilter.AddResult addItem(Bytes item, BlockValue value, Reply reply) {
        BloomFilter.AddResult result = filter.add(value, item);
        if (result == BloomFilter.AddResult.FULL) {
            reply.error("ERR non scaling filter is full");
        } else if (result == BloomFilter.AddResult.TOO_LARGE) {
            reply.error("ERR problem inserting into filter");
        } else {
            reply.bool(result == BloomFilter.AddResult.ADDED);
        }
        return result;
    }

    /** As in Redis, a key of another type has no items. */
    private void testItems(Call call, Db db, Reply reply) {
        try (var value = Commands.openIfPresent(db, call.arg(1), TYPE, Db.Access.READ)) {
            for (int index = 2; index != call.count(); index++) {
                reply.bool(value != null && filter.contains(value, call.arg(index)));
            }
        }
    }

    private static void countItems(Call call, Db db, Reply reply) {
        try (var value = db.forRead(call.arg(1), TYPE)) {
            reply.integer(value.exists() ? BloomFilter.getItemCount(value) : 0);
        }
    }

    private void dumpChunk(Call call, Db db, Reply reply) {
        try (var value = openExisting(call, db)) {
            long iterator = parseLong(call, 2, "Second argument must be numeric");
            reply.array(2);
            if (iterator == 0) {
                reply.integer(Chunks.HEADER_ITERATOR);
                reply.bulk(BloomHeader.read(filter, value).encode());
            } else if (!Chunks.replyWithNext(filter.getChain(), value, iterator, reply)) {
                reply.integer(0);
                reply.bulk(Bytes.EMPTY);
            }
        }
    }

    private void loadChunk(Call call, Db db, Reply reply) {
        long iterator = parseLong(call, 2, "ERR Second argument must be numeric");
        Bytes chunk = call.arg(3);
        try (var value = db.forWrite(call.arg(1), TYPE)) {
            if (value.exists()) {
                require(iterator > 0 && iterator >= chunk.length(), BAD_DATA);
                Chunks.LoadResult result = Chunks.load(filter.getChain(), value, iterator, chunk);
                require(
                        result != Chunks.LoadResult.INVALID_POSITION,
                        "ERR invalid offset - no link found");
                require(
                        result != Chunks.LoadResult.TOO_LONG,
                        "ERR invalid chunk - Too big for current filter");
            } else {
                require(iterator == Chunks.HEADER_ITERATOR, NOT_FOUND);
                decodeHeader(chunk).create(filter, db, value);
            }
        }
        reply.ok();
    }

    private static BloomHeader decodeHeader(Bytes chunk) {
        try {
            return BloomHeader.decode(chunk);
        } catch (IllegalArgumentException _) {
            throw new CommandException(BAD_DATA);
        }
    }
}
