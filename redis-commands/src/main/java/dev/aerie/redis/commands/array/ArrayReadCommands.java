package dev.aerie.redis.commands.array;

import static dev.aerie.redis.commands.array.ArrayArguments.parseIndex;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;

/** The commands that read an array by index. */
final class ArrayReadCommands {
    private ArrayReadCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                ArrayFamily.declareRead("arget", 3)
                        .summary("Returns the element at an index of an array.")
                        .syntax("key index:integer")
                        .complexity("O(log N) for N slices")
                        .flags(Flag.FAST)
                        .member(2)
                        .handler(ArrayReadCommands::getElement),
                ArrayFamily.declareRead("armget", -3)
                        .summary("Returns the elements at several indexes of an array.")
                        .syntax("key index:integer...")
                        .complexity("O(N) for N indexes")
                        .flags(Flag.FAST)
                        .members(2, 1)
                        .handler(ArrayReadCommands::getElements),
                ArrayFamily.declareRead("argetrange", 4)
                        .summary(
                                "Returns an element or a null for each index in a range of an array.")
                        .syntax("key start:integer end:integer")
                        .complexity("O(N) for N indexes")
                        .member(2)
                        .handler(ArrayReadCommands::getRange),
                ArrayFamily.declareRead("arscan", -4)
                        .summary(
                                "Returns the existing elements in a range of an array, with their indexes.")
                        .syntax("key start:integer end:integer [LIMIT limit:integer]")
                        .complexity("O(N) for N slots in the slices of the range")
                        .member(2)
                        .handler(ArrayReadCommands::scanRange),
                ArrayFamily.declareRead("arlen", 2)
                        .summary(
                                "Returns the highest index of an array that has an element, plus one.")
                        .syntax("key")
                        .complexity("O(1)")
                        .flags(Flag.FAST)
                        .handler(ArrayReadCommands::getLength),
                ArrayFamily.declareRead("arcount", 2)
                        .summary("Returns the number of elements in an array.")
                        .syntax("key")
                        .complexity("O(1)")
                        .flags(Flag.FAST)
                        .handler(ArrayReadCommands::getCount));
    }

    private static void getElement(Call call, Db db, Reply reply) {
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            ArrayReplies.writeElement(reply, array.get(parseIndex(call, 2)));
        }
    }

    private static void getElements(Call call, Db db, Reply reply) {
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            reply.array(call.count() - 2);
            for (int i = 2; i < call.count(); i++) {
                ArrayReplies.writeElement(reply, array.get(parseIndex(call, i)));
            }
        }
    }

    private static void getRange(Call call, Db db, Reply reply) {
        long start = parseIndex(call, 2);
        long end = parseIndex(call, 3);
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            long count =
                    ArrayArguments.getHigher(start, end) - ArrayArguments.getLower(start, end) + 1;
            if (Long.compareUnsigned(count, ArrayReplies.MAX_POSITIONS) > 0) {
                throw Errors.of(
                        "range exceeds maximum of " + ArrayReplies.MAX_POSITIONS + " items");
            }
            reply.array(count);
            ArrayReplies.writePositions(reply, array, start, end);
        }
    }

    private static void scanRange(Call call, Db db, Reply reply) {
        long start = parseIndex(call, 2);
        long end = parseIndex(call, 3);
        if (call.count() != 4 && call.count() != 6) {
            throw Errors.wrongArity(call.command());
        }
        if (call.count() == 6 && !call.is(4, "LIMIT")) {
            throw Errors.syntax();
        }
        long limit = call.count() == 6 ? ArrayArguments.parseLimit(call, 5) : Long.MAX_VALUE;
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            reply.begin();
            long count = 0;
            for (var cursor = array.scan(start, end); count < limit && cursor.next(); count++) {
                ArrayReplies.writePair(reply, cursor);
            }
            reply.endArray(count);
        }
    }

    private static void getLength(Call call, Db db, Reply reply) {
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            ArrayReplies.writeIndex(reply, array.length());
        }
    }

    private static void getCount(Call call, Db db, Reply reply) {
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            reply.integer(array.size());
        }
    }
}
