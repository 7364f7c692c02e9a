package dev.aerie.redis.commands.hash;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.commands.hash.HashFamily.declareCommand;
import static dev.aerie.redis.commands.memberexpiry.MemberKind.HASH_FIELD;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ExpireUnit;
import dev.aerie.redis.commands.memberexpiry.MemberOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** HGETDEL and HGETEX. */
final class HashGetAndModifyCommands {
    private final MemberOptions options = new MemberOptions(HASH_FIELD);

    void install(Registrar registrar) {
        registrar.add(
                declareGetAndModify("hgetdel")
                        .summary("Returns the values of hash fields, and deletes the fields.")
                        .syntax("key " + HASH_FIELD.getListSyntax())
                        .key(1, RW, ACCESS, DELETE)
                        .notifies(HASH_FIELD.deleteEvent)
                        .handler(HashGetAndModifyCommands::hgetdel),
                declareGetAndModify("hgetex")
                        .summary(
                                "Returns the values of hash fields, and optionally sets or removes their TTL.")
                        .syntax(
                                "key ["
                                        + ExpireUnit.SYNTAX
                                        + "|PERSIST] "
                                        + HASH_FIELD.getListSyntax())
                        .key(1, RW, ACCESS, UPDATE)
                        .handler(this::hgetex));
    }

    private static CommandBuilder declareGetAndModify(String name) {
        return declareCommand(name, -5, "8.0.0")
                .complexity(HashFamily.PER_FIELD_COMPLEXITY)
                .flags(WRITE, FAST)
                .members(4, 1);
    }

    private static void hgetdel(Call call, Db db, Reply reply) {
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            int first = HASH_FIELD.parseList(call, 2);
            List<Bytes> found = replyValues(hash, call, first, call.count(), true, reply);
            found.forEach(hash::remove);
            found.forEach(hash::addSubkey);
            if (!found.isEmpty()) {
                call.propagate("HDEL").add(hash.key()).add(call, first, call.count());
            }
        }
    }

    private void hgetex(Call call, Db db, Reply reply) {
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            options.parseRead(call, db);
            boolean hasExpired =
                    options.hasExpirationTime() && db.hasPassed(options.expirationTime());
            List<Bytes> found =
                    replyValues(
                            hash,
                            call,
                            options.firstMember(),
                            options.endOfMembers(),
                            hasExpired,
                            reply);
            if (options.hasExpirationTime()) {
                expireFields(hash, found, hasExpired, call);
            } else if (options.hasTtlOption()) {
                persistFields(hash, found, call);
            }
        }
    }

    private void expireFields(HashValue hash, List<Bytes> found, boolean hasExpired, Call call) {
        if (found.isEmpty()) {
            return;
        }
        if (hasExpired) {
            found.forEach(field -> HASH_FIELD.deleteAndPropagate(hash, field, call));
            hash.announce(HASH_FIELD.deleteEvent);
        } else {
            found.forEach(field -> hash.setDeadline(field, options.expirationTime()));
            HASH_FIELD.reportExpirationTime(hash, found, options, call);
        }
    }

    private static void persistFields(HashValue hash, List<Bytes> found, Call call) {
        found.removeIf(field -> hash.deadline(field) == NO_DEADLINE);
        if (!found.isEmpty()) {
            found.forEach(field -> hash.setDeadline(field, NO_DEADLINE));
            HASH_FIELD.reportPersisted(hash, found, call);
        }
    }

    /**
     * Replies with each field's value, and returns the fields that exist. The reply is complete
     * before any write, since exceeding the output buffer limit aborts the command.
     *
     * @param deletesFields whether the fields will be deleted, so that a repeated one is null
     */
    private static List<Bytes> replyValues(
            HashValue hash, Args args, int first, int end, boolean deletesFields, Reply reply) {
        HashFamily.removeExpired(hash, args, first, end, 1);
        var found = new ArrayList<Bytes>();
        var seenFields = new TreeSet<Bytes>();
        reply.array(end - first);
        for (int i = first; i < end; i++) {
            Bytes field = args.arg(i);
            if (deletesFields && !seenFields.add(field)) {
                reply.nullValue();
            } else if (HashFamily.replyValue(hash, field, reply)) {
                found.add(field);
            }
        }
        return found;
    }
}
