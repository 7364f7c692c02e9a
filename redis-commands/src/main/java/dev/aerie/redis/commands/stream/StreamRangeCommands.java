package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.Type;

/** XLEN, XRANGE and XREVRANGE. */
final class StreamRangeCommands {
    private final StreamFormatter formatter;
    private final MutableStreamId min = new MutableStreamId();
    private final MutableStreamId max = new MutableStreamId();

    StreamRangeCommands(StreamFormatter formatter) {
        this.formatter = formatter;
    }

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("xlen", 2, "5.0.0")
                        .summary("Returns the entry count of a stream.")
                        .syntax("key")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .handler(StreamRangeCommands::xlen),
                declareRange("xrange")
                        .summary("Returns the stream entries in an ID range, oldest first.")
                        .syntax("key start end [COUNT count:integer]")
                        .handler((call, db, reply) -> xrange(false, call, db, reply)),
                declareRange("xrevrange")
                        .summary("Returns the stream entries in an ID range, newest first.")
                        .syntax("key end start [COUNT count:integer]")
                        .handler((call, db, reply) -> xrange(true, call, db, reply)));
    }

    private static CommandBuilder declareRange(String name) {
        return declareCommand(name, -4, "5.0.0")
                .complexity("O(log(N) + M) for M of N entries")
                .flags(READONLY)
                .key(1, RO, ACCESS);
    }

    private static void xlen(Call call, Db db, Reply reply) {
        try (var stream = db.forRead(call.arg(1), Type.STREAM)) {
            reply.integer(stream.length());
        }
    }

    private void xrange(boolean reverse, Call call, Db db, Reply reply) {
        StreamIds.parseRangeStart(call.arg(reverse ? 3 : 2), min);
        StreamIds.parseRangeEnd(call.arg(reverse ? 2 : 3), max);
        long count = Long.MAX_VALUE;
        for (int index = 4; index < call.count(); index += 2) {
            if (index + 1 == call.count() || !call.is(index, "COUNT")) {
                throw Errors.syntax();
            }
            count = call.asLong(index + 1);
        }
        try (var stream = db.forRead(call.arg(1), Type.STREAM)) {
            if (count <= 0 && stream.exists()) {
                reply.nullArray();
            } else {
                formatter.replyEntries(
                        reverse ? stream.reverseRange(min, max) : stream.range(min, max),
                        count,
                        reply);
            }
        }
    }
}
