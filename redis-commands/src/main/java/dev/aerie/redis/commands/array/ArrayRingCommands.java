package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;

/** The commands that use an array's insert index, as a log or as a ring buffer. */
final class ArrayRingCommands {
    private ArrayRingCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                ArrayFamily.declareWrite("arinsert", -3, KeyFlag.UPDATE)
                        .summary(
                                "Sets elements from an array's insert index on, and returns the last index.")
                        .syntax("key value...")
                        .complexity("O(N) for N values")
                        .flags(Flag.DENYOOM, Flag.FAST)
                        .handler(ArrayRingCommands::insertValues),
                ArrayFamily.declareWrite("arring", -4, KeyFlag.UPDATE)
                        .summary(
                                "Adds elements to an array as a ring buffer, and returns the last index.")
                        .syntax("key size:integer value...")
                        .complexity(
                                "O(N) for N values, plus the retained elements if the size changes")
                        .flags(Flag.DENYOOM)
                        .handler(ArrayRingCommands::insertIntoRing),
                ArrayFamily.declareWrite("arseek", 3, KeyFlag.UPDATE)
                        .summary("Sets the insert index of an array.")
                        .syntax("key index:integer")
                        .complexity("O(1)")
                        .flags(Flag.FAST)
                        .handler(ArrayRingCommands::setInsertIndex),
                ArrayFamily.declareRead("arnext", 2)
                        .summary("Returns the insert index of an array.")
                        .syntax("key")
                        .complexity("O(1)")
                        .flags(Flag.FAST)
                        .handler(ArrayRingCommands::getInsertIndex),
                ArrayFamily.declareRead("arlastitems", -3)
                        .summary("Returns the elements before the insert index of an array.")
                        .syntax("key count:integer [REV]")
                        .complexity("O(N) for N elements")
                        .handler(ArrayRingCommands::getLastItems));
    }

    private static void insertValues(Call call, Db db, Reply reply) {
        try (var array = db.forWrite(call.arg(1), Type.ARRAY)) {
            long index = array.getInsertIndex();
            if (!ArrayWriteCommands.fitsIndexRange(index, call.count() - 2)) {
                throw Errors.of("insert index overflow");
            }
            for (int i = 2; i < call.count(); i++) {
                array.set(index++, call.arg(i));
            }
            array.setInsertIndex(index);
            ArrayReplies.writeIndex(reply, index - 1);
        }
    }

    private static void insertIntoRing(Call call, Db db, Reply reply) {
        long size = call.asLong(2, "invalid size");
        if (size <= 0) {
            throw Errors.of("size must be positive");
        }
        try (var array = db.forWrite(call.arg(1), Type.ARRAY)) {
            resizeRing(array, size);
            long index = array.getInsertIndex();
            for (int i = 3; i < call.count(); i++) {
                if (Long.compareUnsigned(index, size) >= 0) {
                    index = Long.remainderUnsigned(index, size);
                }
                array.set(index++, call.arg(i));
            }
            array.setInsertIndex(index);
            reply.integer(index - 1);
        }
    }

    /**
     * An array's length stands for its ring's former size. If the ring shrinks, or grows after it
     * has wrapped around, the newest elements back to the first empty index move to its start.
     */
    private static void resizeRing(ArrayValue array, long size) {
        long length = array.length();
        long insertIndex = array.getInsertIndex();
        int order = Long.compareUnsigned(size, length);
        boolean hasWrapped = insertIndex != 0 && Long.compareUnsigned(insertIndex, length) < 0;
        if (order == 0 || (order > 0 && !hasWrapped)) {
            return;
        }
        long newest =
                insertIndex == 0 ? length - 1 : Long.remainderUnsigned(insertIndex - 1, length);
        long maxCount = ArrayArguments.getLower(size, length);
        long count = countConsecutive(array, newest, maxCount);
        if (count == newest + 1) {
            count += countConsecutive(array, length - 1, maxCount - count);
        }
        array.rotate(count == 0 ? 0 : getOldestIndex(newest, count, length), count);
    }

    /** Counts up to {@code maxCount} elements from {@code start} down to the first empty index. */
    private static long countConsecutive(ArrayValue array, long start, long maxCount) {
        long count = 0;
        var cursor = array.scan(start, 0);
        while (count < maxCount && cursor.next() && cursor.index() == start - count) {
            count++;
        }
        return count;
    }

    /** Returns the first of {@code count} indexes that end at {@code newest}, wrapping around. */
    private static long getOldestIndex(long newest, long count, long length) {
        return newest + 1 - count + (Long.compareUnsigned(count, newest + 1) > 0 ? length : 0);
    }

    private static void setInsertIndex(Call call, Db db, Reply reply) {
        long index = ArrayArguments.parseUnsigned(call.arg(2));
        try (var array = db.forWrite(call.arg(1), Type.ARRAY)) {
            if (array.exists()) {
                array.setInsertIndex(index);
            }
            reply.oneIf(array.exists());
        }
    }

    private static void getInsertIndex(Call call, Db db, Reply reply) {
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            if (array.getInsertIndex() == ArrayValue.MAX_INDEX + 1) {
                reply.nullValue();
            } else {
                ArrayReplies.writeIndex(reply, array.getInsertIndex());
            }
        }
    }

    private static void getLastItems(Call call, Db db, Reply reply) {
        long requestedCount = call.asLong(2, "invalid COUNT");
        if (requestedCount <= 0) {
            reply.array(0);
            return;
        }
        if (call.count() > 4) {
            throw Errors.wrongArity(call.command());
        }
        boolean isReversed = call.is(3, "REV");
        if (call.count() == 4 && !isReversed) {
            throw Errors.syntax();
        }
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            long count = ArrayArguments.getLower(requestedCount, array.length());
            if (count > Math.max(array.size(), ArrayReplies.MAX_POSITIONS)) {
                throw Errors.of(
                        "count exceeds maximum of " + ArrayReplies.MAX_POSITIONS + " items");
            }
            reply.array(count);
            if (count > 0) {
                writeLastItems(reply, array, count, isReversed);
            }
        }
    }

    private static void writeLastItems(
            Reply reply, ArrayValue array, long count, boolean isReversed) {
        long last = array.length() - 1;
        long newest = ArrayArguments.getLower(array.getInsertIndex() - 1, last);
        long oldest = getOldestIndex(newest, count, last + 1);
        if (Long.compareUnsigned(oldest, newest) <= 0) {
            ArrayReplies.writePositions(
                    reply, array, isReversed ? newest : oldest, isReversed ? oldest : newest);
        } else if (isReversed) {
            ArrayReplies.writePositions(reply, array, newest, 0);
            ArrayReplies.writePositions(reply, array, last, oldest);
        } else {
            ArrayReplies.writePositions(reply, array, oldest, last);
            ArrayReplies.writePositions(reply, array, 0, newest);
        }
    }
}
