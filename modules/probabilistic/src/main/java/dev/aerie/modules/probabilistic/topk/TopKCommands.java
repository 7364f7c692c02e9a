package dev.aerie.modules.probabilistic.topk;

import static dev.aerie.modules.probabilistic.common.Commands.declareInsert;
import static dev.aerie.modules.probabilistic.common.Commands.declareRead;
import static dev.aerie.modules.probabilistic.common.Commands.parseDouble;
import static dev.aerie.modules.probabilistic.common.Commands.parseLong;
import static dev.aerie.modules.probabilistic.common.Commands.replyWithField;
import static dev.aerie.modules.probabilistic.common.Commands.require;
import static dev.aerie.modules.probabilistic.common.Commands.requireArity;
import static dev.aerie.modules.probabilistic.topk.TopKCodec.TYPE;

import dev.aerie.modules.probabilistic.common.Commands;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;

/** The {@code TOPK.*} commands. Additions are random, so they are propagated with their seed. */
public final class TopKCommands {
    private static final String SINCE = "2.0.0";
    private static final String SEEDED_SINCE = "8.12.0";
    private static final String SEEDED_ADD = "TOPK._ADD_SEEDED";
    private static final String SEEDED_INCRBY = "TOPK._INCRBY_SEEDED";

    private static final int DEFAULT_WIDTH = 8;
    private static final int DEFAULT_DEPTH = 7;
    private static final double DEFAULT_DECAY = 0.9;
    private static final long MAX_PARAMETER = 0xffff_ffffL;
    private static final int MAX_INCREMENT = 100_000;

    private static final String INVALID_DECAY = "TopK: invalid decay value. must be '<= 1' & '> 0'";

    /** The spaces are Redis's. */
    private static final String INVALID_INCREMENT =
            "TopK: increment must be an integer greater or equal to 0"
                    + "                            and smaller or equal to 100,000";

    private final TopK sketch = new TopK();
    private final DecaySampler sampler = new DecaySampler();

    public void install(Registrar registrar) {
        registrar.add(TYPE);
        registrar.addInCategory(
                "topk",
                declareInsert("topk.reserve", -3, SINCE)
                        .flags(Flag.FAST)
                        .summary("Creates a sketch of the k most frequent items.")
                        .syntax("key topk:integer [width:integer depth:integer decay:double]")
                        .handler(this::reserve),
                declareUpdate("topk.add", -3, SINCE)
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .summary(
                                "Counts items in a top-k sketch, and returns those that they expel.")
                        .syntax("key item...")
                        .handler((call, db, reply) -> addItems(call, db, reply, false, false)),
                declareUpdate("topk.incrby", -4, SINCE)
                        .members(2, 2)
                        .summary(
                                "Adds to the counts of items in a top-k sketch, and returns those that they expel.")
                        .syntax("key (item increment:integer)...")
                        .handler((call, db, reply) -> addItems(call, db, reply, false, true)),
                declareUpdate(SEEDED_ADD, -4, SEEDED_SINCE)
                        .flags(Flag.INTERNAL, Flag.NOSCRIPT)
                        .members(3, 1)
                        .summary("Replays TOPK.ADD with the seed of its random numbers.")
                        .syntax("key seed:integer item...")
                        .handler((call, db, reply) -> addItems(call, db, reply, true, false)),
                declareUpdate(SEEDED_INCRBY, -5, SEEDED_SINCE)
                        .flags(Flag.INTERNAL, Flag.NOSCRIPT)
                        .members(3, 2)
                        .summary("Replays TOPK.INCRBY with the seed of its random numbers.")
                        .syntax("key seed:integer (item increment:integer)...")
                        .handler((call, db, reply) -> addItems(call, db, reply, true, true)),
                declareRead("topk.query", -3, SINCE)
                        .flags(Flag.FAST)
                        .summary("Tests whether each item is among the top k.")
                        .syntax("key item...")
                        .handler(this::testItems),
                declareRead("topk.count", -3, SINCE)
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .summary("Estimates the counts of items in a top-k sketch.")
                        .syntax("key item...")
                        .handler(this::estimateItems),
                declareRead("topk.list", -2, SINCE)
                        .summary("Returns the top k items, the most frequent first.")
                        .syntax("key [WITHCOUNT]")
                        .handler(this::listItems),
                declareRead("topk.info", 2, SINCE)
                        .flags(Flag.FAST)
                        .summary("Describes a top-k sketch.")
                        .syntax("key")
                        .handler(this::replyWithInfo));
    }

    private static CommandBuilder declareUpdate(String name, int arity, String since) {
        return Commands.declareWrite(
                name, arity, since, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.UPDATE);
    }

    /** Opens the key, and points {@link #sketch} at it. */
    private BlockValue openSketch(Call call, Db db, Db.Access access) {
        BlockValue value =
                Commands.openExisting(db, call.arg(1), TYPE, access, "TopK: key does not exist");
        sketch.wrap(value);
        return value;
    }

    private void reserve(Call call, Db db, Reply reply) {
        boolean hasDimensions = call.count() == 6;
        requireArity(call, hasDimensions || call.count() == 3);
        try (Value key = db.forWrite(call.arg(1), Type.ANY)) {
            require(!key.exists(), "TopK: key already exists");
            long k = parseLong(call, 2, 1, MAX_PARAMETER, "TopK: invalid k");
            long width =
                    hasDimensions
                            ? parseLong(call, 3, 1, MAX_PARAMETER, "TopK: invalid width")
                            : DEFAULT_WIDTH;
            long depth =
                    hasDimensions
                            ? parseLong(call, 4, 1, MAX_PARAMETER, "TopK: invalid depth")
                            : DEFAULT_DEPTH;
            double decay = hasDimensions ? parseDouble(call, 5, INVALID_DECAY) : DEFAULT_DECAY;
            require(decay > 0 && decay <= 1, INVALID_DECAY);
            require(
                    TopK.fits(width, depth),
                    "ERR Insufficient memory to create topk data structure");
            require(k <= TopK.MAX_K, "TopK: k must be at most " + TopK.MAX_K);
            require(depth <= TopK.MAX_DEPTH, "TopK: depth must be at most " + TopK.MAX_DEPTH);
            db.reserveMemory((width * depth + k) * Long.BYTES + k);
            BlockValue value = key.as(TYPE);
            value.create(0);
            sketch.initialize(value, (int) k, width, (int) depth, decay);
        }
        reply.ok();
    }

    private void addItems(Call call, Db db, Reply reply, boolean hasSeed, boolean hasIncrements) {
        int firstItem = hasSeed ? 3 : 2;
        int step = hasIncrements ? 2 : 1;
        requireArity(call, !hasIncrements || (call.count() - firstItem) % 2 == 0);
        long seed =
                hasSeed
                        ? parseLong(call, 2, 0, Long.MAX_VALUE, "TopK: invalid seed")
                        : db.random().nextLong() >>> 1;
        try (var value = openSketch(call, db, Db.Access.WRITE)) {
            for (int index = firstItem; index != call.count(); index += step) {
                require(
                        call.arg(index).length() <= Blocks.MAX_BLOCK_BYTES,
                        "TopK: an item must have at most " + Blocks.MAX_BLOCK_BYTES + " bytes");
                long increment = hasIncrements ? Longs.parse(call.arg(index + 1)) : 1;
                if (increment < 0 || increment > MAX_INCREMENT) {
                    reply.array(1);
                    reply.error(INVALID_INCREMENT);
                    return;
                }
            }
            sampler.reset(TopK.getDecay(value), seed);
            reply.array((call.count() - firstItem) / step);
            for (int index = firstItem; index != call.count(); index += step) {
                sketch.add(
                        value,
                        call.arg(index),
                        hasIncrements ? (int) Longs.parse(call.arg(index + 1)) : 1,
                        sampler,
                        reply);
            }
            call.propagate(hasIncrements ? SEEDED_INCRBY : SEEDED_ADD)
                    .add(call.arg(1))
                    .add(seed)
                    .add(call, firstItem, call.count());
        }
    }

    private void testItems(Call call, Db db, Reply reply) {
        try (var value = openSketch(call, db, Db.Access.READ)) {
            reply.array(call.count() - 2L);
            for (int index = 2; index != call.count(); index++) {
                reply.bool(sketch.contains(value, call.arg(index)));
            }
        }
    }

    private void estimateItems(Call call, Db db, Reply reply) {
        try (var value = openSketch(call, db, Db.Access.READ)) {
            reply.array(call.count() - 2L);
            for (int index = 2; index != call.count(); index++) {
                reply.integer(sketch.estimate(value, call.arg(index)));
            }
        }
    }

    private void listItems(Call call, Db db, Reply reply) {
        requireArity(call, call.count() <= 3);
        boolean withCounts = call.count() == 3;
        require(!withCounts || call.is(2, "WITHCOUNT"), "WITHCOUNT keyword expected");
        try (var value = openSketch(call, db, Db.Access.READ)) {
            db.reserveMemory(2L * Long.BYTES * sketch.getHeap().size());
            long[] entries = sketch.getHeap().getSortedEntries(value);
            reply.array(withCounts ? 2L * entries.length : entries.length);
            for (long entry : entries) {
                reply.bulk(ItemHeap.getItem(value, ItemHeap.getItemBlock(entry)));
                if (withCounts) {
                    reply.integer(ItemHeap.getCount(entry));
                }
            }
        }
    }

    private void replyWithInfo(Call call, Db db, Reply reply) {
        try (var value = openSketch(call, db, Db.Access.READ)) {
            reply.map(4);
            replyWithField(reply, "k", sketch.getHeap().size());
            replyWithField(reply, "width", sketch.getWidth());
            replyWithField(reply, "depth", sketch.getDepth());
            reply.status("decay");
            reply.number(TopK.getDecay(value));
        }
    }
}
