package dev.aerie.modules.vectorsets;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.HashMap;
import java.util.random.RandomGenerator;

/** The commands that describe a set or list its elements. */
final class SetCommands {
    /** The fewest bytes that RESP adds to a string. */
    private static final int FRAMING_BYTES = 6;

    private final VectorSetType sets;
    private final BytesBuilder buffer = new BytesBuilder();

    SetCommands(VectorSetType sets) {
        this.sets = sets;
    }

    void install(Registrar registrar) {
        registrar.add(
                VectorSetType.declareRead("vcard", 2)
                        .flags(Flag.FAST)
                        .summary("Returns the number of elements in a vector set.")
                        .complexity("O(1)")
                        .syntax("key")
                        .handler(this::countElements),
                VectorSetType.declareRead("vdim", 2)
                        .flags(Flag.FAST)
                        .summary("Returns the dimension of a vector set.")
                        .complexity("O(1)")
                        .syntax("key")
                        .handler(this::getDimension),
                VectorSetType.declareRead("vinfo", 2)
                        .flags(Flag.FAST)
                        .summary("Describes a vector set and its graph.")
                        .complexity("O(1)")
                        .syntax("key")
                        .handler(this::getInfo),
                VectorSetType.declareRead("vrandmember", -2)
                        .tips("nondeterministic_output")
                        .summary("Returns random elements of a vector set.")
                        .complexity("O(N) for N returned elements")
                        .syntax("key [count:integer]")
                        .handler(this::getRandomElements),
                VectorSetType.declareRead("vrange", -4)
                        .since("8.4.0")
                        .summary("Returns the elements in a lexicographic range.")
                        .complexity("O(log(N)+M) for M returned of N elements")
                        .syntax("key start end [count:integer]")
                        .handler(this::getRange));
    }

    private void countElements(Call call, Db db, Reply reply) {
        VectorSet set = sets.find(call, db);
        reply.integer(set == null ? 0 : set.size());
    }

    private void getDimension(Call call, Db db, Reply reply) {
        VectorSet set = sets.find(call, db);
        if (set == null) {
            throw Errors.of("key does not exist");
        }
        reply.integer(set.getDimension());
    }

    private void getInfo(Call call, Db db, Reply reply) {
        VectorSet set = sets.find(call, db);
        if (set == null) {
            reply.nullArray();
            return;
        }
        Projection projection = set.getProjection();
        reply.map(9);
        reply.status("quant-type");
        reply.status(set.getQuantization().label);
        writeField(reply, "hnsw-m", set.getVectors().getM());
        writeField(reply, "vector-dim", set.getDimension());
        writeField(
                reply,
                "projection-input-dim",
                projection == null ? 0 : projection.getInputDimension());
        writeField(reply, "size", set.size());
        writeField(reply, "max-level", set.getVectors().getMaxLevel());
        writeField(reply, "attributes-count", set.getElements().getAttributesCount());
        writeField(reply, "vset-uid", set.getUid());
        writeField(reply, "hnsw-max-node-uid", set.getLastNodeId());
    }

    private static void writeField(Reply reply, String name, long value) {
        reply.status(name);
        reply.integer(value);
    }

    private void getRandomElements(Call call, Db db, Reply reply) {
        if (call.count() > 3) {
            throw Errors.wrongArity(call.command());
        }
        boolean hasCount = call.count() == 3;
        long count = hasCount ? call.asLong(2, "COUNT value is not an integer") : 1;
        if (count == Long.MIN_VALUE) {
            throw Errors.of("COUNT value is out of range");
        }
        VectorSet set = count == 0 ? null : sets.find(call, db);
        if (set == null && hasCount) {
            reply.array(0);
        } else if (set == null) {
            reply.nullValue();
        } else if (count < 0) {
            writeDraws(set, -count, db, reply);
        } else {
            int distinctCount = (int) Math.min(count, set.size());
            if (hasCount) {
                reply.array(distinctCount);
            }
            writeSample(set, distinctCount, db.random(), reply);
        }
    }

    /** As for SRANDMEMBER, a reply with repetitions is limited to {@code proto-max-bulk-len}. */
    private void writeDraws(VectorSet set, long count, Db db, Reply reply) {
        long remainingBytes = db.maxStringBytes();
        reply.array(count);
        for (long remainingCount = count; remainingCount > 0; remainingCount--) {
            if (remainingCount > remainingBytes / FRAMING_BYTES) {
                throw Errors.of("count is out of range: the reply would exceed proto-max-bulk-len");
            }
            writeName(set, db.random().nextInt(set.size()), reply);
            remainingBytes -= FRAMING_BYTES + buffer.length();
        }
    }

    /**
     * Runs the first {@code count} steps of a Fisher-Yates shuffle, and stores only the moved
     * slots.
     */
    private void writeSample(VectorSet set, int count, RandomGenerator random, Reply reply) {
        var movedSlots = new HashMap<Integer, Integer>();
        for (int i = 0; i < count; i++) {
            int drawn = count == set.size() ? i : random.nextInt(i, set.size());
            writeName(set, movedSlots.getOrDefault(drawn, drawn), reply);
            if (drawn != i) {
                movedSlots.put(drawn, movedSlots.getOrDefault(i, i));
            }
        }
    }

    private void writeName(VectorSet set, int slot, Reply reply) {
        reply.bulk(set.getElements().readName(set.getVectors().getId(slot), buffer));
    }

    /** A bound of VRANGE: {@code -}, {@code +}, or a name after {@code [} or {@code (}. */
    private record Bound(char prefix, Bytes name) {
        static Bound parse(Bytes text, String role) {
            if (text.isEmpty() || (text.length() == 1 ? "-+" : "[(").indexOf(text.byteAt(0)) < 0) {
                throw Errors.of("invalid " + role + " range format");
            }
            return new Bound((char) text.byteAt(0), text.slice(1, text.length()));
        }

        boolean isExceededBy(Bytes other) {
            return prefix != '+' && other.compareTo(name) >= (prefix == '(' ? 0 : 1);
        }
    }

    private void getRange(Call call, Db db, Reply reply) {
        if (call.count() > 5) {
            throw Errors.wrongArity(call.command());
        }
        long limit = call.count() == 5 ? call.asLong(4, "invalid COUNT value") : -1;
        var start = Bound.parse(call.arg(2), "start");
        var end = Bound.parse(call.arg(3), "end");
        if (start.prefix == '+' || end.prefix == '-') {
            throw Errors.of("'-' can only be used as first argument, '+' only as second");
        }
        VectorSet set = sets.find(call, db);
        var count = new long[1];
        reply.begin();
        if (set != null && limit != 0) {
            ElementTable elements = set.getElements();
            elements.visitFrom(
                    start.name,
                    start.prefix != '(',
                    id -> {
                        Bytes name = elements.readName(id, buffer);
                        if (end.isExceededBy(name)) {
                            return false;
                        }
                        reply.bulk(name);
                        return ++count[0] != limit;
                    });
        }
        reply.endArray(count[0]);
    }
}
