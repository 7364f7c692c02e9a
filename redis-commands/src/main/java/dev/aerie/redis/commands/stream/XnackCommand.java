package dev.aerie.redis.commands.stream;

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
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.Type;

/** XNACK, which releases pending entries so that any consumer can claim them at once. */
final class XnackCommand {
    private static final long NOT_GIVEN = -1;

    /** What happens to the delivery count. */
    private enum Mode {
        SILENT,
        FAIL,
        FATAL;

        long adjustCount(long deliveryCount) {
            return switch (this) {
                case SILENT -> deliveryCount == 0 ? 0 : deliveryCount - 1;
                case FAIL -> deliveryCount;
                case FATAL -> Long.MAX_VALUE;
            };
        }
    }

    private final MutableStreamId id = new MutableStreamId();

    // The options of the current call.
    private int firstId;
    private int endOfIds;
    private long retryCount;
    private boolean isForced;

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("xnack", -7, "8.8.0")
                        .summary(
                                "Releases pending entries unacknowledged, so that any consumer can claim them at once.")
                        .syntax(
                                "key group (SILENT|FAIL|FATAL) IDS (numids:integer id...) [RETRYCOUNT count:integer] [FORCE]")
                        .complexity("O(log(N)) for each ID")
                        .flags(WRITE, FAST)
                        .key(1, RW, UPDATE)
                        .handler(this::xnack));
    }

    private void xnack(Call call, Db db, Reply reply) {
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            ConsumerGroup group = GroupDeliveries.requireGroup(stream, call.arg(2), "");
            Mode mode = parseMode(call.arg(3));
            parseOptions(call);
            StreamIds.validateIds(call, firstId, endOfIds, id);
            db.reserveMemory((long) (endOfIds - firstId) * GroupDeliveries.BYTES_PER_DELIVERY);
            long nackedCount = 0;
            for (int i = firstId; i < endOfIds; i++) {
                var pending = group.pending(StreamIds.parseId(call.arg(i), id));
                if (pending != null || (isForced && stream.find(id) != null)) {
                    long deliveryCount = pending == null ? 0 : pending.deliveryCount();
                    stream.nack(
                            group,
                            id,
                            retryCount == NOT_GIVEN ? mode.adjustCount(deliveryCount) : retryCount);
                    nackedCount++;
                }
            }
            reply.integer(nackedCount);
        }
    }

    private static Mode parseMode(Bytes keyword) {
        if (keyword.is("SILENT")) {
            return Mode.SILENT;
        } else if (keyword.is("FAIL")) {
            return Mode.FAIL;
        } else if (keyword.is("FATAL")) {
            return Mode.FATAL;
        }
        throw Errors.of("mode must be SILENT, FAIL, or FATAL");
    }

    private void parseOptions(Args args) {
        firstId = 0;
        retryCount = NOT_GIVEN;
        isForced = false;
        for (int index = 4; index < args.count(); ) {
            boolean hasValue = index + 1 < args.count();
            if (hasValue && args.is(index, "IDS")) {
                long idCount =
                        args.asLong(
                                index + 1,
                                1,
                                Integer.MAX_VALUE,
                                "numids must be a positive integer");
                firstId = index + 2;
                if (idCount > args.count() - firstId) {
                    throw Errors.of("number of IDs doesn't match numids");
                }
                endOfIds = firstId + (int) idCount;
                index = endOfIds;
            } else if (hasValue && args.is(index, "RETRYCOUNT")) {
                retryCount = args.asLong(index + 1);
                if (retryCount < 0) {
                    throw Errors.of("Invalid RETRYCOUNT value, must be >= 0");
                }
                index += 2;
            } else if (args.is(index, "FORCE")) {
                isForced = true;
                index++;
            } else {
                throw Errors.of("Unrecognized XNACK option '" + args.arg(index).toLatin1() + "'");
            }
        }
        if (firstId == 0) {
            throw Errors.of("syntax error, expected IDS keyword");
        }
    }
}
