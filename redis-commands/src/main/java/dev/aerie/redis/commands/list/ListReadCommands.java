package dev.aerie.redis.commands.list;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.list.ListFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.IndexRange;

/** LLEN, LINDEX, LRANGE and LPOS. */
final class ListReadCommands {
    /** The count of an LPOS without COUNT, whose reply is one index rather than an array. */
    private static final long NO_COUNT = -1;

    private ListReadCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("llen", 2, "1.0.0")
                        .summary("Returns the element count of a list.")
                        .syntax("key")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .handler(ListReadCommands::llen),
                declareCommand("lindex", 3, "1.0.0")
                        .summary(
                                "Returns the list element at an index, which counts from the tail if negative.")
                        .syntax("key index:integer")
                        .complexity("O(log N) for a list of N elements")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(ListReadCommands::lindex),
                declareCommand("lrange", 4, "1.0.0")
                        .summary("Returns the list elements in an index range.")
                        .syntax("key start:integer stop:integer")
                        .complexity("O(log N + M) for M of N elements")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(ListReadCommands::lrange),
                declareCommand("lpos", -3, "6.0.6")
                        .summary("Returns the indexes at which an element occurs in a list.")
                        .syntax(
                                "key element [RANK rank:integer] [COUNT num-matches:integer] [MAXLEN len:integer]")
                        .complexity("O(N) for N elements compared")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(ListReadCommands::lpos));
    }

    /** Replies with an array of the {@code count} elements of the cursor. */
    static void replyElements(ListValue.Cursor elements, long count, Reply reply) {
        reply.array(count);
        elements.sendRemaining(reply);
    }

    /**
     * Parses argument 2 as an index of {@code list}. The result is negative if it is out of range.
     */
    static long parseIndex(ListValue list, Call call) {
        long index = call.asLong(2);
        if (index < 0) {
            return index + list.size();
        }
        return index < list.size() ? index : -1;
    }

    private static void llen(Call call, Db db, Reply reply) {
        try (var list = db.forRead(call.arg(1), Type.LIST)) {
            reply.integer(list.size());
        }
    }

    private static void lindex(Call call, Db db, Reply reply) {
        try (var list = db.forRead(call.arg(1), Type.LIST)) {
            long index = list.exists() ? parseIndex(list, call) : -1;
            if (index < 0) {
                reply.nullValue();
            } else {
                reply.bulk(list.get(index));
            }
        }
    }

    private static void lrange(Call call, Db db, Reply reply) {
        long start = call.asLong(2);
        long stop = call.asLong(3);
        try (var list = db.forRead(call.arg(1), Type.LIST)) {
            var range = IndexRange.of(start, stop, list.size());
            replyElements(list.range(range.first(), range.count()), range.count(), reply);
        }
    }

    private static void lpos(Call call, Db db, Reply reply) {
        long rank = 1;
        long count = NO_COUNT;
        long maxLength = 0;
        for (int i = 3; i < call.count(); i += 2) {
            if (i + 1 == call.count()) {
                throw Errors.syntax();
            } else if (call.is(i, "RANK")) {
                rank = parseRank(call, i + 1);
            } else if (call.is(i, "COUNT")) {
                count = call.asLong(i + 1, 0, Long.MAX_VALUE, "COUNT can't be negative");
            } else if (call.is(i, "MAXLEN")) {
                maxLength = call.asLong(i + 1, 0, Long.MAX_VALUE, "MAXLEN can't be negative");
            } else {
                throw Errors.syntax();
            }
        }
        try (var list = db.forRead(call.arg(1), Type.LIST)) {
            var cursor = list.walk(rank > 0 ? End.LEFT : End.RIGHT, unlimitedIfZero(maxLength));
            long matchNumber = 1;
            while (matchNumber < Math.abs(rank) && cursor.nextEqual(call.arg(2))) {
                matchNumber++;
            }
            replyMatchIndexes(cursor, call.arg(2), unlimitedIfZero(count), reply);
        }
    }

    private static long parseRank(Call call, int index) {
        long rank = call.asLong(index, -Long.MAX_VALUE, Long.MAX_VALUE);
        if (rank == 0) {
            throw Errors.of(
                    "RANK can't be zero: use 1 to start from the first match, 2 from the second"
                            + " ... or use negative to start from the end of the list");
        }
        return rank;
    }

    private static void replyMatchIndexes(
            ListValue.Cursor cursor, Bytes element, long count, Reply reply) {
        if (count != NO_COUNT) {
            long found = 0;
            reply.begin();
            for (; found < count && cursor.nextEqual(element); found++) {
                reply.integer(cursor.index());
            }
            reply.endArray(found);
        } else if (cursor.nextEqual(element)) {
            reply.integer(cursor.index());
        } else {
            reply.nullValue();
        }
    }

    static long unlimitedIfZero(long limit) {
        return limit == 0 ? Long.MAX_VALUE : limit;
    }
}
