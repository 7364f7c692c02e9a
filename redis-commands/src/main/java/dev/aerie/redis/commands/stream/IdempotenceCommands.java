package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.IdempotenceInfo;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.Type;
import java.util.Locale;

/** XCFGSET and XIDMPRECORD, which configure and restore the state of idempotent XADD. */
final class IdempotenceCommands {
    private static final int NOT_GIVEN = 0;

    private final MutableStreamId id = new MutableStreamId();

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("xcfgset", -2, "8.6.0")
                        .summary("Sets how long and how many idempotent IDs a stream tracks.")
                        .syntax(
                                "key [IDMP-DURATION idmp-duration:integer] [IDMP-MAXSIZE idmp-maxsize:integer]")
                        .flags(WRITE, FAST)
                        .key(1, RW, UPDATE)
                        .handler(IdempotenceCommands::xcfgset),
                declareCommand("xidmprecord", 5, "8.6.2")
                        .summary(
                                "Records a producer's idempotent ID for an existing entry, as an AOF of Redis does.")
                        .syntax("key pid iid stream-id")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, UPDATE)
                        .handler(this::xidmprecord));
    }

    private static void xcfgset(Call call, Db db, Reply reply) {
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            if (!stream.exists()) {
                throw Errors.noSuchKey();
            }
            int durationSeconds = NOT_GIVEN;
            int maxSize = NOT_GIVEN;
            for (int index = 2; index < call.count(); index += 2) {
                boolean hasValue = index + 1 < call.count();
                if (hasValue && call.is(index, "IDMP-DURATION")) {
                    durationSeconds =
                            parseLimit(
                                    call,
                                    index,
                                    durationSeconds,
                                    IdempotenceInfo.MAX_DURATION_SECONDS,
                                    "seconds");
                } else if (hasValue && call.is(index, "IDMP-MAXSIZE")) {
                    maxSize = parseLimit(call, index, maxSize, IdempotenceInfo.MAX_SIZE, "entries");
                } else {
                    throw Errors.syntax();
                }
            }
            if (call.count() == 2) {
                throw Errors.of("At least one parameter must be specified");
            }
            IdempotenceInfo current = stream.idempotenceInfo();
            if (stream.configureIdempotence(
                    durationSeconds == NOT_GIVEN ? current.durationSeconds() : durationSeconds,
                    maxSize == NOT_GIVEN ? current.maxSize() : maxSize)) {
                call.propagateAsIs();
            }
            reply.ok();
        }
    }

    private static int parseLimit(
            Args args, int keywordIndex, int earlierValue, int max, String unit) {
        String keyword = args.arg(keywordIndex).toLatin1().toUpperCase(Locale.ROOT);
        if (earlierValue != NOT_GIVEN) {
            throw Errors.of(keyword + " specified multiple times");
        }
        long value = args.asLong(keywordIndex + 1);
        if (value < 1 || value > max) {
            throw Errors.of(keyword + " must be between 1 and " + max + " " + unit);
        }
        return (int) value;
    }

    private void xidmprecord(Call call, Db db, Reply reply) {
        StreamIds.parseId(call.arg(4), id);
        if (call.arg(2).length() == 0) {
            throw Errors.of("producer ID must be non-empty");
        }
        if (call.arg(3).length() == 0) {
            throw Errors.of("idempotent ID must be non-empty");
        }
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            if (!stream.exists()) {
                throw Errors.noSuchKey();
            }
            if (stream.find(id) == null) {
                throw Errors.of("No such message in stream");
            }
            StreamId recordedId = stream.findIdempotentId(call.arg(2), call.arg(3));
            if (recordedId == null || !recordedId.equals(id)) {
                // The primary's mapping may have expired before this server's.
                if (recordedId != null && !db.isReplaying()) {
                    throw Errors.of(
                            "IID already exists for this producer with a different stream ID");
                }
                stream.recordIdempotentId(call.arg(2), call.arg(3), id);
                call.propagateAsIs();
            }
            reply.ok();
        }
    }
}
