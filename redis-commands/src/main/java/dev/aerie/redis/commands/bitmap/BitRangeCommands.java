package dev.aerie.redis.commands.bitmap;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.bitmap.BitmapFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.IndexRange;

/** BITCOUNT, BITPOS and BITRANGEINTARRAY. */
final class BitRangeCommands {
    private static final String LINEAR_COMPLEXITY = "O(N) for a range of N bytes";
    private static final long NOT_FOUND = -1;

    /**
     * BITRANGEINTARRAY returns one offset at most for so many bytes of {@code proto-max-bulk-len}.
     */
    private static final int REPLY_BYTES_PER_OFFSET = 8;

    /** Counting the offsets takes a pass over the range, so only a longer reply is checked. */
    private static final int UNCHECKED_OFFSETS = 1 << 16;

    private record OffsetQuery(
            BitSequence bits, boolean bit, IndexRange range, long limit, int unitBits) {}

    private final BitmapKeys keys;
    private final long[] firstOffset = new long[1];
    private final long[] offsetBatch = new long[32];

    BitRangeCommands(BitmapKeys keys) {
        this.keys = keys;
    }

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("bitcount", -2, "2.6.0")
                        .summary("Returns the number of set bits in a bitmap or a range of it.")
                        .syntax("key [start:integer end:integer [BYTE|BIT]]")
                        .complexity(LINEAR_COMPLEXITY)
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(this::bitCount),
                declareCommand("bitpos", -3, "2.8.7")
                        .summary(
                                "Returns the offset of the first 1 or 0 bit in a bitmap or a range of it.")
                        .syntax("key bit:integer [start:integer [end:integer [BYTE|BIT]]]")
                        .complexity(LINEAR_COMPLEXITY)
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(this::bitPos),
                declareCommand("bitrangeintarray", -4, "8.12.0")
                        .summary("Returns the offsets of the 1 or 0 bits in a range of a bitmap.")
                        .syntax(
                                "key start:integer end:integer [BYTE|BIT] [LIMIT count:integer] [ZEROS]")
                        .complexity("O(N+M) for a range of N bytes and M returned offsets")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(this::listOffsets));
    }

    private void bitCount(Call call, Db db, Reply reply) {
        if (call.count() == 3 || call.count() > 5) {
            throw Errors.syntax();
        }
        long start = call.count() > 2 ? call.asLong(2) : 0;
        long end = call.count() > 3 ? call.asLong(3) : -1;
        int unitBits = parseUnitBits(call, 4);
        try (var value = db.forRead(call.arg(1), Type.ANY)) {
            BitSequence bits = keys.getBits(value);
            IndexRange range = toBitRange(bits, start, end, unitBits);
            boolean isEmpty = range.isEmpty() || IndexRange.isReversedFromEnd(start, end);
            reply.integer(isEmpty ? 0 : bits.countOnes(range.first(), range.last()));
        }
    }

    private void bitPos(Call call, Db db, Reply reply) {
        long bit = call.asLong(2);
        if (bit != 0 && bit != 1) {
            throw Errors.of("The bit argument must be 1 or 0.");
        }
        if (call.count() > 6) {
            throw Errors.syntax();
        }
        long start = call.count() > 3 ? call.asLong(3) : 0;
        int unitBits = parseUnitBits(call, 5);
        boolean hasEnd = call.count() > 4;
        long end = hasEnd ? call.asLong(4) : -1;
        try (var value = db.forRead(call.arg(1), Type.ANY)) {
            BitSequence bits = keys.getBits(value);
            IndexRange range = toBitRange(bits, start, end, unitBits);
            if (range.isEmpty()) {
                reply.integer(bit == 0 && !value.exists() ? 0 : NOT_FOUND);
            } else if (bits.findBits(bit == 1, range.first(), range.last(), firstOffset) > 0) {
                reply.integer(firstOffset[0]);
            } else { // without an explicit end, the bitmap counts as padded with zero bits
                reply.integer(bit == 0 && !hasEnd ? range.last() + 1 : NOT_FOUND);
            }
        }
    }

    private void listOffsets(Call call, Db db, Reply reply) {
        long start = call.asLong(2);
        long end = call.asLong(3);
        int unitBits = Byte.SIZE;
        long limit = Long.MAX_VALUE;
        boolean bit = true;
        for (int i = 4; i < call.count(); i++) {
            if (call.is(i, "ZEROS")) {
                bit = false;
            } else if (call.is(i, "LIMIT") && i + 1 < call.count()) {
                limit = call.asLong(++i);
                if (limit < 0) {
                    throw Errors.of("LIMIT can't be negative");
                }
            } else {
                unitBits = parseUnitBits(call, i);
            }
        }
        try (var value = db.forRead(call.arg(1), Type.ANY)) {
            BitSequence bits = keys.getBits(value);
            IndexRange range = toBitRange(bits, start, end, unitBits);
            if (range.isEmpty() || limit == 0 || IndexRange.isReversedFromEnd(start, end)) {
                reply.array(0);
            } else {
                writeOffsets(new OffsetQuery(bits, bit, range, limit, unitBits), db, reply);
            }
        }
    }

    /** A few bytes of a compressed bitmap can stand for billions of offsets. */
    private static void checkReplySize(OffsetQuery query, Db db) {
        long maxCount = db.maxStringBytes() / REPLY_BYTES_PER_OFFSET;
        IndexRange range = query.range();
        if (Math.min(query.limit(), range.count()) > maxCount) {
            long ones = query.bits().countOnes(range.first(), range.last());
            if ((query.bit() ? ones : range.count() - ones) > maxCount) {
                throw Errors.of(
                        "the reply would exceed "
                                + maxCount
                                + " offsets, use LIMIT or a shorter range");
            }
        }
    }

    /** At the limit it completes the unit, so that the next page can start at one. */
    private void writeOffsets(OffsetQuery query, Db db, Reply reply) {
        reply.begin();
        long count = 0;
        long last = query.range().last();
        for (long first = query.range().first(); first <= last; ) {
            int foundCount = query.bits().findBits(query.bit(), first, last, offsetBatch);
            for (int i = 0; i < foundCount && offsetBatch[i] <= last; i++) {
                reply.integer(offsetBatch[i]);
                if (++count == query.limit()) {
                    last = Math.min(last, offsetBatch[i] | (query.unitBits() - 1));
                }
                if (count == UNCHECKED_OFFSETS) {
                    checkReplySize(query, db);
                }
            }
            first = 1 + (foundCount < offsetBatch.length ? last : offsetBatch[foundCount - 1]);
        }
        reply.endArray(count);
    }

    private static int parseUnitBits(Call call, int index) {
        if (index >= call.count() || call.is(index, "BYTE")) {
            return Byte.SIZE;
        }
        if (call.is(index, "BIT")) {
            return 1;
        }
        throw Errors.syntax();
    }

    private static IndexRange toBitRange(BitSequence bits, long start, long end, int unitBits) {
        long byteLength = bits.getByteLength();
        var units =
                IndexRange.clamped(start, end, unitBits == 1 ? byteLength * Byte.SIZE : byteLength);
        return new IndexRange(units.first() * unitBits, units.count() * unitBits);
    }
}
