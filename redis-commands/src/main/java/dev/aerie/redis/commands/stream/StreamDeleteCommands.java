package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;

/** The commands that remove entries by id: XDEL, XDELEX and XACKDEL. */
final class StreamDeleteCommands {
    private static final KeyEvent XDEL = KeyEvent.stream("xdel");
    private static final String IDS_SYNTAX = ReferencePolicy.SYNTAX + " IDS (numids:integer id...)";

    // What XDELEX and XACKDEL report for each ID.
    private static final int NOT_FOUND = -1;
    private static final int REMOVED = 1;
    private static final int STILL_REFERENCED = 2;

    /** The reference policy, and the argument range of the IDs. */
    private record Options(ReferencePolicy policy, int from, int to) {}

    private final StreamRemovals removals;
    private final MutableStreamId id = new MutableStreamId();

    StreamDeleteCommands(StreamFormatter formatter) {
        removals = new StreamRemovals(formatter);
    }

    void install(Registrar registrar) {
        registrar.add(
                declareDelete("xdel", -3, "5.0.0")
                        .summary("Deletes stream entries by ID.")
                        .syntax("key id...")
                        .key(1, RW, DELETE)
                        .handler(this::xdel),
                declareDelete("xdelex", -5, "8.2.0")
                        .summary(
                                "Deletes stream entries, with a policy for consumer group references.")
                        .syntax("key " + IDS_SYNTAX)
                        .key(1, RW, DELETE)
                        .handler(this::xdelex),
                declareDelete("xackdel", -6, "8.2.0")
                        .summary(
                                "Acknowledges entries for a group, and deletes them from the stream.")
                        .syntax("key group " + IDS_SYNTAX)
                        .key(1, RW, UPDATE, DELETE)
                        .handler(this::xackdel));
    }

    private static CommandBuilder declareDelete(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .complexity("O(log(N)) for each ID")
                .flags(WRITE, FAST)
                .notifies(XDEL);
    }

    private void xdel(Call call, Db db, Reply reply) {
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            long removed = 0;
            if (stream.exists()) {
                StreamIds.validateIds(call, 2, call.count(), id);
                for (int i = 2; i < call.count(); i++) {
                    removed += stream.remove(StreamIds.parseId(call.arg(i), id)) ? 1 : 0;
                }
            }
            reply.integer(removed);
        }
    }

    private void xdelex(Call call, Db db, Reply reply) {
        try (var stream = db.forWrite(call.arg(1), Type.STREAM)) {
            Options options = parseOptions(call, 2);
            if (stream.exists()) {
                StreamIds.validateIds(call, options.from, options.to, id);
            }
            reply.array(options.to - options.from);
            for (int i = options.from; i < options.to; i++) {
                boolean isValid = StreamIds.tryParseId(call.arg(i), id);
                reply.integer(isValid ? removeEntry(stream, options.policy, call) : NOT_FOUND);
            }
        }
    }

    private void xackdel(Call call, Db db, Reply reply) {
        try (var stream = db.open(call.arg(1), Type.STREAM, Db.Access.READ_WRITE)) {
            Options options = parseOptions(call, 3);
            ConsumerGroup group = stream.group(call.arg(2));
            if (group != null) {
                StreamIds.validateIds(call, options.from, options.to, id);
            }
            reply.array(options.to - options.from);
            for (int i = options.from; i < options.to; i++) {
                if (group != null
                        && removals.acknowledge(
                                stream, group, StreamIds.parseId(call.arg(i), id), call)) {
                    int result = removeEntry(stream, options.policy, call);
                    reply.integer(result == NOT_FOUND ? REMOVED : result);
                } else {
                    reply.integer(NOT_FOUND);
                }
            }
        }
    }

    private int removeEntry(StreamValue stream, ReferencePolicy policy, Call call) {
        if (policy == ReferencePolicy.DELREF) {
            removals.acknowledgeInAllGroups(stream, id, call);
        } else if (policy == ReferencePolicy.ACKED
                && (id.isAfter(ReferencePolicy.getMaxReadId(stream))
                        || ReferencePolicy.isPending(stream, id))) {
            return STILL_REFERENCED;
        }
        return removals.remove(stream, id, call) ? REMOVED : NOT_FOUND;
    }

    private static Options parseOptions(Call call, int first) {
        ReferencePolicy policy = null;
        int from = 0;
        int to = 0;
        for (int index = first; index < call.count(); ) {
            ReferencePolicy parsedPolicy = ReferencePolicy.fromKeyword(call.arg(index));
            if (parsedPolicy != null && policy == null) {
                policy = parsedPolicy;
                index++;
            } else if (index + 1 < call.count() && call.is(index, "IDS")) {
                long count =
                        call.asLong(
                                index + 1,
                                1,
                                Long.MAX_VALUE,
                                "Number of IDs must be a positive integer");
                from = index + 2;
                if (count > call.count() - from) {
                    throw Errors.of("The `numids` parameter must match the number of arguments");
                }
                to = from + (int) count;
                index = to;
            } else {
                throw Errors.syntax();
            }
        }
        if (from == 0) {
            throw Errors.of("IDS option is required");
        }

        return new Options(policy == null ? ReferencePolicy.KEEPREF : policy, from, to);
    }
}
