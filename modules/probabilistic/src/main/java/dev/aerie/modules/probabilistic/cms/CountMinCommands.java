package dev.aerie.modules.probabilistic.cms;

import static dev.aerie.modules.probabilistic.cms.CountMinCodec.TYPE;
import static dev.aerie.modules.probabilistic.common.Commands.declareInsert;
import static dev.aerie.modules.probabilistic.common.Commands.declareRead;
import static dev.aerie.modules.probabilistic.common.Commands.declareWrite;
import static dev.aerie.modules.probabilistic.common.Commands.parseDouble;
import static dev.aerie.modules.probabilistic.common.Commands.parseLong;
import static dev.aerie.modules.probabilistic.common.Commands.replyWithField;
import static dev.aerie.modules.probabilistic.common.Commands.require;
import static dev.aerie.modules.probabilistic.common.Commands.requireArity;

import dev.aerie.modules.probabilistic.common.Commands;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The {@code CMS.*} commands. */
public final class CountMinCommands {
    private static final String SINCE = "2.0.0";
    private static final int FIRST_SOURCE = 3;

    private record Dimensions(long width, long depth) {}

    private final CountMinSketch sketch = new CountMinSketch();

    public void install(Registrar registrar) {
        registrar.add(TYPE);
        registrar.addInCategory(
                "cms",
                declareInsert("cms.initbydim", -4, SINCE)
                        .flags(Flag.FAST)
                        .summary("Creates a count-min sketch with a width and a depth.")
                        .syntax("key width:integer depth:integer [CELL_SIZE size:integer]")
                        .handler((call, db, reply) ->
                                create(call, db, reply, CountMinCommands::parseDimensions)),
                declareInsert("cms.initbyprob", -4, SINCE)
                        .flags(Flag.FAST)
                        .summary(
                                "Creates a count-min sketch with an error bound and the probability of exceeding it.")
                        .syntax("key error:double probability:double [CELL_SIZE size:integer]")
                        .handler((call, db, reply) ->
                                create(call, db, reply, CountMinCommands::parseErrorBound)),
                declareWrite("cms.incrby", -4, SINCE, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.UPDATE)
                        .flags(Flag.FAST)
                        .members(2, 2)
                        .summary("Adds to the counts of items in a count-min sketch.")
                        .syntax("key (item increment:integer)...")
                        .handler(this::incrementItems),
                declareRead("cms.query", -3, SINCE)
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .summary("Estimates the counts of items in a count-min sketch.")
                        .syntax("key item...")
                        .handler(this::estimateItems),
                declareWrite("cms.merge", -4, SINCE, KeyFlag.RW, KeyFlag.UPDATE)
                        .countedKeys(2, KeyFlag.RO, KeyFlag.ACCESS)
                        .summary(
                                "Stores the weighted sum of count-min sketches in an existing one.")
                        .syntax(
                                "destination:key numkeys:integer source:key... [WEIGHTS weight:integer...]")
                        .handler(this::merge),
                declareRead("cms.info", 2, SINCE)
                        .flags(Flag.FAST)
                        .tips("dont_cache")
                        .summary("Describes a count-min sketch.")
                        .syntax("key")
                        .handler(this::replyWithInfo));
    }

    private static BlockValue openExisting(Db db, Bytes key, Db.Access access) {
        return Commands.openExisting(db, key, TYPE, access, "CMS: key does not exist");
    }

    private static Dimensions parseDimensions(Call call) {
        return new Dimensions(
                parseLong(call, 2, 1, Long.MAX_VALUE, "CMS: invalid width"),
                parseLong(call, 3, 1, Long.MAX_VALUE, "CMS: invalid depth"));
    }

    /** Redis computes the depth in single precision. */
    private static Dimensions parseErrorBound(Call call) {
        double error = parseFraction(call, 2, "CMS: invalid overestimation value");
        float probability = (float) parseFraction(call, 3, "CMS: invalid prob value");
        float depth = (float) StrictMath.log10(probability) / (float) StrictMath.log10(0.5);
        return new Dimensions((long) Math.ceil(2 / error), (long) Math.ceil(depth));
    }

    private static double parseFraction(Call call, int index, String error) {
        double fraction = parseDouble(call, index, error);
        require(fraction > 0 && fraction < 1, error);
        return fraction;
    }

    private static int parseCellSize(Call call) {
        if (call.count() == 4) {
            return CountMinCodec.DEFAULT_CELL_SIZE;
        }
        require(call.is(4, "CELL_SIZE"), "CMS: unknown argument");
        long cellSize = Longs.parse(call.arg(5));
        require(CountMinSketch.isValidCellSize(cellSize), "CMS: CELL_SIZE must be 1, 2, 4 or 8");
        return (int) cellSize;
    }

    private void create(Call call, Db db, Reply reply, Function<Call, Dimensions> parser) {
        requireArity(call, call.count() == 4 || call.count() == 6);
        try (Value key = db.forWrite(call.arg(1), Type.ANY)) {
            require(!key.exists(), "CMS: key already exists");
            Dimensions dimensions = parser.apply(call);
            long width = dimensions.width();
            long depth = dimensions.depth();
            require(
                    depth >= 1 && width < Long.MAX_VALUE && width <= Long.MAX_VALUE / depth,
                    "CMS: invalid init arguments");
            int cellSize = parseCellSize(call);
            require(
                    CountMinSketch.fits(width, depth, cellSize),
                    "CMS: Insufficient memory to create the key");
            require(
                    depth <= CountMinSketch.MAX_DEPTH,
                    "CMS: depth must be at most " + CountMinSketch.MAX_DEPTH);
            db.reserveMemory(width * depth * cellSize);
            BlockValue value = key.as(TYPE);
            value.create(0);
            sketch.initialize(value, width, (int) depth, cellSize);
            // The depth for a probability may be rounded differently by another server's logarithm.
            call.propagate("CMS.INITBYDIM")
                    .add(call.arg(1))
                    .add(width)
                    .add(depth)
                    .add(call, 4, call.count());
        }
        reply.ok();
    }

    private void incrementItems(Call call, Db db, Reply reply) {
        requireArity(call, call.count() % 2 == 0);
        try (var value = openExisting(db, call.arg(1), Db.Access.WRITE)) {
            for (int index = 3; index < call.count(); index += 2) {
                require(
                        parseLong(call, index, "CMS: Cannot parse number") != Long.MIN_VALUE,
                        "CMS: invalid increment");
            }
            sketch.wrap(value);
            reply.array(call.count() / 2 - 1L);
            for (int index = 2; index != call.count(); index += 2) {
                long count =
                        sketch.increment(value, call.arg(index), Longs.parse(call.arg(index + 1)));
                if (count >= 0) {
                    reply.integer(count);
                } else {
                    reply.error(
                            count == CountMinSketch.OVERFLOW
                                    ? "CMS: INCRBY overflow"
                                    : "CMS: INCRBY underflow");
                }
            }
        }
    }

    private void estimateItems(Call call, Db db, Reply reply) {
        try (var value = openExisting(db, call.arg(1), Db.Access.READ)) {
            sketch.wrap(value);
            reply.array(call.count() - 2L);
            for (int index = 2; index != call.count(); index++) {
                reply.integer(sketch.estimate(value, call.arg(index)));
            }
        }
    }

    private void merge(Call call, Db db, Reply reply) {
        var handles = new ArrayList<BlockValue>();
        try (var target = openExisting(db, call.arg(1), Db.Access.WRITE)) {
            int sourceCount = parseSourceCount(call);
            boolean hasWeights = FIRST_SOURCE + sourceCount < call.count();
            sketch.wrap(target);
            var sources = new ArrayList<SketchMerger.Source>();
            for (int index = FIRST_SOURCE; index < FIRST_SOURCE + sourceCount; index++) {
                long weight =
                        hasWeights
                                ? parseLong(
                                        call, index + sourceCount + 1, "CMS: invalid weight value")
                                : 1;
                handles.add(openExisting(db, call.arg(index), Db.Access.READ));
                CountMinSketch source = new CountMinSketch().wrap(handles.getLast());
                require(
                        source.getWidth() == sketch.getWidth()
                                && source.getDepth() == sketch.getDepth(),
                        "CMS: width/depth is not equal");
                require(
                        source.getCellSize() == sketch.getCellSize(),
                        "CMS: cell size is not equal");
                sources.add(new SketchMerger.Source(handles.getLast(), weight));
            }
            require(new SketchMerger(sketch, sources).mergeInto(target), "CMS: MERGE overflow");
        } finally {
            handles.forEach(Value::close);
        }
        reply.ok();
    }

    private static int parseSourceCount(Call call) {
        long sourceCount = parseLong(call, 2, "CMS: invalid numkeys");
        require(sourceCount > 0, "CMS: Number of keys must be positive");
        int remainingCount = call.count() - FIRST_SOURCE;
        boolean isValid =
                sourceCount == remainingCount
                        || (sourceCount == remainingCount / 2
                                && remainingCount % 2 == 1
                                && call.is(FIRST_SOURCE + (int) sourceCount, "WEIGHTS"));
        if (!isValid) {
            boolean hasWeights =
                    IntStream.range(FIRST_SOURCE, call.count())
                            .anyMatch(index -> call.is(index, "WEIGHTS"));
            throw new CommandException(
                    hasWeights ? "CMS: wrong number of keys/weights" : "CMS: wrong number of keys");
        }
        return (int) sourceCount;
    }

    private void replyWithInfo(Call call, Db db, Reply reply) {
        try (var value = openExisting(db, call.arg(1), Db.Access.READ)) {
            sketch.wrap(value);
            reply.map(4);
            replyWithField(reply, "width", sketch.getWidth());
            replyWithField(reply, "depth", sketch.getDepth());
            replyWithField(reply, "count", CountMinSketch.getTotalCount(value));
            replyWithField(reply, "cell_size", sketch.getCellSize());
        }
    }
}
