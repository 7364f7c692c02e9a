package dev.aerie.redis.commands.array;

import static dev.aerie.redis.commands.array.ArrayArguments.parseIndex;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;

/** The commands that set and delete an array's elements by index. */
final class ArrayWriteCommands {
    private ArrayWriteCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                ArrayFamily.declareWrite("arset", -4, KeyFlag.UPDATE)
                        .summary(
                                "Sets consecutive elements of an array, and returns how many are new.")
                        .syntax("key index:integer value...")
                        .complexity("O(N) for N values")
                        .flags(Flag.DENYOOM, Flag.FAST)
                        .member(2)
                        .handler(ArrayWriteCommands::setConsecutive),
                ArrayFamily.declareWrite("armset", -4, KeyFlag.UPDATE)
                        .summary(
                                "Sets elements at several indexes of an array, and returns how many are new.")
                        .syntax("key (index:integer value)...")
                        .complexity("O(N) for N values")
                        .flags(Flag.DENYOOM, Flag.FAST)
                        .members(2, 2)
                        .handler(ArrayWriteCommands::setScattered),
                ArrayFamily.declareWrite("ardel", -3, KeyFlag.DELETE)
                        .summary(
                                "Deletes the elements at indexes of an array, and returns how many existed.")
                        .syntax("key index:integer...")
                        .complexity("O(N) for N indexes")
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .handler((call, db, reply) -> deleteRanges(call, db, reply, 1)),
                ArrayFamily.declareWrite("ardelrange", -4, KeyFlag.DELETE)
                        .summary(
                                "Deletes the elements in ranges of an array, and returns how many existed.")
                        .syntax("key (start:integer end:integer)...")
                        .complexity("O(N) for N slots in the slices of the ranges")
                        .members(2, 2)
                        .handler((call, db, reply) -> {
                            ArrayArguments.checkPairs(call);
                            deleteRanges(call, db, reply, 2);
                        }));
    }

    /** Returns whether {@code count} indexes from {@code first} on are all valid. */
    static boolean fitsIndexRange(long first, int count) {
        return Long.compareUnsigned(first, ArrayValue.MAX_INDEX - count + 1) <= 0;
    }

    private static void setConsecutive(Call call, Db db, Reply reply) {
        long index = parseIndex(call, 2);
        if (!fitsIndexRange(index, call.count() - 3)) {
            throw Errors.of("array index overflow");
        }
        try (var array = db.forWrite(call.arg(1), Type.ARRAY)) {
            int addedCount = 0;
            for (int i = 3; i < call.count(); i++) {
                addedCount += array.set(index++, call.arg(i)) ? 1 : 0;
            }
            reply.integer(addedCount);
        }
    }

    private static void setScattered(Call call, Db db, Reply reply) {
        ArrayArguments.checkPairs(call);
        ArrayArguments.checkIndexes(call, 2);
        try (var array = db.forWrite(call.arg(1), Type.ARRAY)) {
            int addedCount = 0;
            for (int i = 2; i < call.count(); i += 2) {
                addedCount += array.set(parseIndex(call, i), call.arg(i + 1)) ? 1 : 0;
            }
            reply.integer(addedCount);
        }
    }

    /** Deletes ranges that are each given by {@code boundCount} arguments, 1 or 2. */
    private static void deleteRanges(Call call, Db db, Reply reply, int boundCount) {
        ArrayArguments.checkIndexes(call, 1);
        try (var array = db.forWrite(call.arg(1), Type.ARRAY)) {
            long removedCount = 0;
            for (int i = 2; i < call.count(); i += boundCount) {
                long start = parseIndex(call, i);
                long end = boundCount == 1 ? start : parseIndex(call, i + 1);
                removedCount +=
                        array.removeRange(
                                ArrayArguments.getLower(start, end),
                                ArrayArguments.getHigher(start, end));
            }
            reply.integer(removedCount);
        }
    }
}
