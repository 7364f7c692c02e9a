package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;

/** XADD, XTRIM and XSETID. */
final class StreamAddCommands {
    private static final KeyEvent XADD = KeyEvent.stream("xadd");
    private static final KeyEvent XTRIM = KeyEvent.stream("xtrim");
    private static final KeyEvent XSETID = KeyEvent.stream("xsetid");

    private final StreamFormatter formatter;
    private final StreamTrimmer xtrim;
    private final IdempotenceOptions idempotence = new IdempotenceOptions();
    private final MutableStreamId id = new MutableStreamId();
    private final MutableStreamId maxDeletedId = new MutableStreamId();

    StreamAddCommands(StreamFormatter formatter) {
        this.formatter = formatter;
        this.xtrim = new StreamTrimmer(formatter);
    }

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("xadd", -5, "5.0.0")
                        .summary(
                                "Appends an entry to a stream, and optionally trims its oldest entries.")
                        .syntax(
                                "key [NOMKSTREAM] %s %s [%s] ('*'|id) (field value)..."
                                        .formatted(
                                                ReferencePolicy.SYNTAX,
                                                IdempotenceOptions.SYNTAX,
                                                StreamTrimmer.SYNTAX))
                        .complexity("O(1), and O(N) to trim N entries")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, UPDATE)
                        .tips("nondeterministic_output")
                        .handler(this::xadd),
                declareCommand("xtrim", -4, "5.0.0")
                        .summary("Deletes the oldest entries of a stream, by length or minimum ID.")
                        .syntax("key (" + StreamTrimmer.SYNTAX + " " + ReferencePolicy.SYNTAX + ")")
                        .complexity("O(N) for N removed entries")
                        .flags(WRITE)
                        .key(1, RW, DELETE)
                        .tips("nondeterministic_output")
                        .notifies(XTRIM)
                        .handler(this::xtrim),
                declareCommand("xsetid", -3, "5.0.0")
                        .summary(
                                "Sets the last ID, the added-entry count and the maximum deleted ID of a stream.")
                        .syntax(
                                "key last-id [ENTRIESADDED entries-added:integer] [MAXDELETEDID max-deleted-id]")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, UPDATE)
                        .handler(this::xsetid));
    }

    private void xadd(Call call, Db db, Reply reply) {
        xtrim.clear();
        idempotence.clear();
        boolean mayCreate = true;
        int index = 2;
        while (index < call.count() && !call.is(index, "*")) {
            int next = xtrim.parseOption(call, index);
            if (next == index) {
                next = idempotence.parseOption(call, index);
            }
            if (next > index) {
                index = next;
            } else if (call.is(index, "NOMKSTREAM")) {
                mayCreate = false;
                index++;
            } else {
                break;
            }
        }
        boolean automatic = index == call.count() || call.is(index, "*");
        StreamIds.IdFormat idFormat =
                automatic
                        ? StreamIds.IdFormat.AUTO_SEQUENCE
                        : StreamIds.parseXaddId(call.arg(index), id);
        if (idFormat == StreamIds.IdFormat.INVALID) {
            throw StreamIds.createInvalidIdError();
        }
        if (idempotence.isPresent() && !automatic && !db.isReplaying()) {
            throw Errors.of("syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
        }
        xtrim.validateOptions(false, db);
        int firstField = index + 1;
        if (call.count() - firstField < 2 || (call.count() - firstField) % 2 != 0) {
            throw Errors.wrongArity(call.command());
        }
        if (idFormat == StreamIds.IdFormat.EXPLICIT && id.equals(StreamId.MIN)) {
            throw Errors.of("The ID specified in XADD must be greater than 0-0");
        }
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            if (!mayCreate && !stream.exists()) {
                reply.nullValue();
                return;
            }
            Bytes iid = idempotence.isPresent() ? idempotence.computeIid(call, firstField) : null;
            if (automatic) {
                if (iid != null && replyIfDuplicate(stream, iid, call, db, reply)) {
                    return;
                }
                id.set(db.now(), 0);
            }
            completeId(stream.lastId(), automatic, idFormat == StreamIds.IdFormat.AUTO_SEQUENCE);
            stream.append(id, call, firstField);
            if (iid != null) {
                stream.recordIdempotentId(idempotence.getProducer(call), iid, id);
            }
            trimAndPropagate(stream, call, firstField, reply);
        }
    }

    /**
     * A primary propagates only duplicates with the ID {@code *}. So a replica appends nothing for
     * one, even if {@code iid} has expired by its own clock.
     */
    private boolean replyIfDuplicate(StreamValue stream, Bytes iid, Call call, Db db, Reply reply) {
        StreamId original = stream.findIdempotentId(idempotence.getProducer(call), iid);
        if (original != null) {
            formatter.replyId(original, reply);
        } else if (db.isReplaying()) {
            reply.nullValue();
        } else {
            return false;
        }
        stream.countDuplicate();
        call.propagateAsIs();
        return true;
    }

    /**
     * Generates the parts of the ID that were given as {@code *}, and rejects an ID that does not
     * exceed {@code last}.
     */
    private void completeId(StreamId last, boolean autoMillis, boolean autoSequence) {
        if (id.isAfter(last)) {
            return;
        }
        if (last.equals(StreamId.MAX)) {
            throw Errors.of(
                    "The stream has exhausted the last possible ID, unable to add more items");
        }
        long requestedMillis = id.millis();
        id.setAfter(last);
        if (!autoMillis
                && !(autoSequence
                        && id.millis() == requestedMillis
                        && last.millis() == requestedMillis)) {
            throw Errors.of(
                    "The ID specified in XADD is equal or smaller than the target stream top item");
        }
    }

    private void trimAndPropagate(StreamValue stream, Call call, int firstField, Reply reply) {
        stream.announce(XADD);
        long trimmedCount = xtrim.trimHead(stream);
        Bytes idText = formatter.formatId(id);
        Effect effect = idempotence.addArguments(call, call.propagate("XADD").add(stream.key()));
        xtrim.addTrimArguments(stream, effect).add(idText).add(call, firstField, call.count());
        reply.bulk(idText);
        if (trimmedCount + xtrim.trimByPolicy(stream, call) > 0) {
            stream.announce(XTRIM);
        }
    }

    private void xtrim(Call call, Db db, Reply reply) {
        xtrim.clear();
        for (int index = 2; index < call.count(); ) {
            int next = xtrim.parseOption(call, index);
            if (next == index) {
                throw Errors.syntax();
            }
            index = next;
        }
        xtrim.validateOptions(true, db);
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            long trimmedCount = xtrim.trimHead(stream);
            if (trimmedCount > 0) {
                xtrim.addTrimArguments(stream, call.propagate("XTRIM").add(stream.key()));
            }
            reply.integer(trimmedCount + xtrim.trimByPolicy(stream, call));
        }
    }

    private void xsetid(Call call, Db db, Reply reply) {
        StreamIds.parseId(call.arg(2), id);
        long entriesAdded = -1;
        maxDeletedId.set(StreamId.MIN);
        for (int index = 3; index < call.count(); index += 2) {
            if (index + 1 < call.count() && call.is(index, "ENTRIESADDED")) {
                entriesAdded = call.asLong(index + 1);
                if (entriesAdded < 0) {
                    throw Errors.of("entries_added must be positive");
                }
            } else if (index + 1 < call.count() && call.is(index, "MAXDELETEDID")) {
                if (id.isBefore(StreamIds.parseId(call.arg(index + 1), maxDeletedId))) {
                    throw createTooSmallError("ID", "the provided max_deleted_entry_id");
                }
            } else {
                throw Errors.syntax();
            }
        }
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            if (!stream.exists()) {
                throw Errors.noSuchKey();
            }
            if (id.isBefore(stream.maxDeletedId())) {
                throw createTooSmallError("ID", "current max_deleted_entry_id");
            }
            StreamCursor top = stream.reverseRange(StreamId.MIN, StreamId.MAX);
            if (top.next() && id.isBefore(top.id())) {
                throw createTooSmallError("ID", "the target stream top item");
            }
            if (entriesAdded >= 0 && entriesAdded < stream.length()) {
                throw createTooSmallError("entries_added", "the target stream length");
            }
            stream.setHistory(
                    id,
                    maxDeletedId.equals(StreamId.MIN) ? stream.maxDeletedId() : maxDeletedId,
                    entriesAdded < 0 ? stream.entriesAdded() : entriesAdded);
            stream.announce(XSETID);
            call.propagateAsIs();
            reply.ok();
        }
    }

    private static CommandException createTooSmallError(String argumentName, String bound) {
        return Errors.of("The " + argumentName + " specified in XSETID is smaller than " + bound);
    }
}
