package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.BLOCKING;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.KeyFlags;
import org.jspecify.annotations.Nullable;

/** XREAD and XREADGROUP, which read several streams and may block. */
final class StreamReadCommands {
    private static final String STREAMS_SYNTAX = "STREAMS (key... id...)";
    private static final String BLOCK_SYNTAX =
            "[COUNT count:integer] [MAXCOUNT maxcount:integer] [MAXSIZE maxsize:integer] [BLOCK milliseconds:integer]";

    private final StreamFormatter formatter;
    private final StreamReadOptions options = new StreamReadOptions();
    private final StreamReadReply output;
    private final GroupReader groupReader;
    private final MutableStreamId position = new MutableStreamId();

    StreamReadCommands(StreamFormatter formatter) {
        this.formatter = formatter;
        output = new StreamReadReply(formatter, options);
        groupReader = new GroupReader(formatter, options, output);
    }

    void install(Registrar registrar) {
        registrar.add(
                declareRead("xread", -4, 1)
                        .summary(
                                "Returns the entries after given IDs from streams, optionally blocking until there are any.")
                        .syntax(BLOCK_SYNTAX + " " + STREAMS_SYNTAX)
                        .flags(READONLY)
                        .handler((call, db, reply) -> xread(false, call, db, reply)),
                declareRead("xreadgroup", -7, 4)
                        .summary(
                                "Delivers new or pending entries to a consumer of a group, optionally blocking.")
                        .syntax(
                                "GROUP (group consumer) "
                                        + BLOCK_SYNTAX
                                        + " [CLAIM min-idle-time:integer] [NOACK] "
                                        + STREAMS_SYNTAX)
                        .flags(WRITE)
                        .handler((call, db, reply) -> xread(true, call, db, reply)));
    }

    private static CommandBuilder declareRead(String name, int arity, int firstOption) {
        var keys =
                KeySpec.of(
                        new KeySpec.AfterKeyword("STREAMS", firstOption),
                        new KeySpec.Range(-1, 1, 2),
                        RO,
                        ACCESS,
                        KeyFlag.INCOMPLETE);
        return declareCommand(name, arity, "5.0.0")
                .complexity("O(log(N) + M) for M of a stream's N entries")
                .flags(BLOCKING)
                .keys(keys)
                .keyFinder(StreamReadCommands::findKeys);
    }

    /** Skips the options one by one, since a group or a consumer may be named STREAMS. */
    private static boolean findKeys(Args args, KeyFinder.Found found) {
        int index = 1;
        while (index < args.count() && !args.is(index, "STREAMS")) {
            index += args.is(index, "GROUP") ? 3 : args.is(index, "NOACK") ? 1 : 2;
        }
        int remainingCount = args.count() - index - 1;
        if (remainingCount <= 0 || remainingCount % 2 != 0) {
            return false;
        }
        for (int i = 1; i <= remainingCount / 2; i++) {
            found.key(index + i, KeyFlags.READS);
        }
        return true;
    }

    private void xread(boolean grouped, Call call, Db db, Reply reply) {
        options.parse(call, grouped, db.now());
        int endOfKeys = options.firstKey + options.keyCount;
        for (int key = options.firstKey; key < endOfKeys; key++) {
            try (var stream = db.open(call.arg(key), Type.STREAM, Db.Access.PEEK)) {
                if (grouped) {
                    groupReader.requireGroup(stream, call);
                }
                checkId(call.arg(key + options.keyCount), grouped);
            }
        }
        output.clear();
        if (grouped) {
            groupReader.serveStreams(call, db, reply);
        } else {
            for (int key = options.firstKey; key < endOfKeys && !output.isFull(); key++) {
                try (var stream = db.forRead(call.arg(key), Type.STREAM)) {
                    serveStream(stream, call.arg(key + options.keyCount), reply);
                }
            }
        }
        if (output.finish(reply)) {
            return;
        }
        if (options.timeoutMillis != StreamReadOptions.NO_BLOCKING && call.canBlock()) {
            blockClient(grouped, call, db);
        } else {
            reply.nullArray();
        }
    }

    private void checkId(Bytes id, boolean grouped) {
        if (id.is("$") || id.is("+")) {
            if (grouped) {
                throw Errors.of(
                        "The %1$s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The %1$s ID would just return an empty result set."
                                .formatted(id));
            }
        } else if (!id.is(">")) {
            StreamIds.parseId(id, position);
        } else if (!grouped) {
            throw Errors.of(
                    "The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.");
        }
    }

    private void blockClient(boolean grouped, Call call, Db db) {
        Wait wait =
                call.block(Type.STREAM, options.firstKey, options.keyCount, options.timeoutMillis);
        if (grouped) {
            wait.retryWhenGone();
        }
        if (options.claims()) {
            wait.retryAfter(groupReader.getMillisUntilClaimable());
        }
        for (int id = options.firstKey + options.keyCount; id < call.count(); id++) {
            if (call.is(id, "$")) {
                try (var stream =
                        db.open(call.arg(id - options.keyCount), Type.STREAM, Db.Access.PEEK)) {
                    wait.replaceArgument(id, formatter.formatId(stream.lastId()).copy());
                }
            }
        }
    }

    private void serveStream(StreamValue stream, Bytes id, Reply reply) {
        if (id.is("$")) {
            return;
        }
        boolean lastOnly = id.is("+");
        StreamCursor cursor =
                lastOnly
                        ? seekLast(stream)
                        : GroupReader.seekAfter(stream, StreamIds.parseId(id, position), position);
        if (cursor != null) {
            output.beginStream(stream.key(), reply);
            boolean hasEntry = output.acceptsEntry();
            while (hasEntry) {
                output.writeEntry(cursor, reply);
                hasEntry = !lastOnly && output.acceptsEntry() && cursor.next();
            }
            output.endStream(reply);
        }
    }

    private static @Nullable StreamCursor seekLast(StreamValue stream) {
        StreamCursor cursor = stream.reverseRange(StreamId.MIN, StreamId.MAX);
        return cursor.next() ? cursor : null;
    }
}
