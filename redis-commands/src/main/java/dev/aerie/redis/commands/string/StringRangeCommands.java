package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.IndexRange;

/** STRLEN, APPEND, SETRANGE, GETRANGE and SUBSTR. */
final class StringRangeCommands {
    private StringRangeCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("strlen", 2, "2.2.0")
                        .summary("Returns the length of a string in bytes.")
                        .syntax("key")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .handler(StringRangeCommands::strlen),
                declareCommand("append", 3, "2.0.0")
                        .summary("Appends bytes to a string, creating it if needed.")
                        .syntax("key value")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, INSERT)
                        .notifies(KeyEvent.string("append"))
                        .handler(StringRangeCommands::append),
                declareCommand("setrange", 4, "2.2.0")
                        .summary(
                                "Overwrites part of a string from an offset, padding it with zero bytes.")
                        .syntax("key offset:integer value")
                        .complexity("O(N) for N bytes written or padded")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, UPDATE)
                        .notifies(KeyEvent.string("setrange"))
                        .handler(StringRangeCommands::setRange),
                declareGetRange("getrange", "2.4.0").handler(StringRangeCommands::getRange),
                declareGetRange("substr", "1.0.0")
                        .deprecated("2.0.0", "`GETRANGE`")
                        .handler(StringRangeCommands::getRange));
    }

    private static CommandBuilder declareGetRange(String name, String since) {
        return declareCommand(name, 4, since)
                .summary("Returns the substring between two inclusive byte offsets.")
                .syntax("key start:integer end:integer")
                .complexity("O(N) for N bytes returned")
                .flags(READONLY)
                .key(1, RO, ACCESS);
    }

    private static void strlen(Call call, Db db, Reply reply) {
        try (var value = db.forRead(call.arg(1), Type.STRING)) {
            reply.integer(value.length());
        }
    }

    private static void append(Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), Type.STRING)) {
            if (value.exists()) {
                value.write(value.length(), call.arg(2));
            } else {
                value.set(call.arg(2)); // compact, as most such keys are never appended to again
            }
            reply.integer(value.length());
        }
    }

    private static void setRange(Call call, Db db, Reply reply) {
        long offset = call.asLong(2);
        if (offset < 0) {
            throw Errors.of("offset is out of range");
        }
        try (var value = db.forWrite(call.arg(1), Type.STRING)) {
            if (!call.arg(3).isEmpty()) {
                // The clamped offset still exceeds the size limit, but cannot overflow.
                value.write(Math.min(offset, Integer.MAX_VALUE), call.arg(3));
            }
            reply.integer(value.length());
        }
    }

    private static void getRange(Call call, Db db, Reply reply) {
        long start = call.asLong(2);
        long end = call.asLong(3);
        try (var value = db.forRead(call.arg(1), Type.STRING)) {
            var range = IndexRange.clamped(start, end, value.length());
            if (range.isEmpty() || IndexRange.isReversedFromEnd(start, end)) {
                reply.bulk(Bytes.EMPTY);
            } else {
                reply.bulk(value.range((int) range.first(), (int) range.count()));
            }
        }
    }
}
