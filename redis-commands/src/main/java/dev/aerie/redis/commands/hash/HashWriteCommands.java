package dev.aerie.redis.commands.hash;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.commands.hash.HashFamily.declareCommand;
import static dev.aerie.redis.commands.memberexpiry.MemberKind.HASH_FIELD;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;

/** HSET, HMSET, HSETNX and HDEL. Setting a field clears its TTL. */
final class HashWriteCommands {
    private HashWriteCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareHset("hset")
                        .summary("Sets hash fields, and returns the number of new fields.")
                        .handler((call, db, reply) -> reply.integer(setFields(call, db))),
                declareHset("hmset")
                        .summary("Sets hash fields, and returns OK.")
                        .deprecated("4.0.0", "`HSET`")
                        .handler(HashWriteCommands::hmset),
                declareCommand("hsetnx", 4, "2.0.0")
                        .summary("Sets a hash field only if it does not exist.")
                        .syntax("key field value")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, INSERT)
                        .member(2)
                        .notifies(HashFamily.HSET)
                        .handler(HashWriteCommands::hsetnx),
                declareCommand("hdel", -3, "2.0.0")
                        .summary("Deletes hash fields, and returns the number deleted.")
                        .syntax("key field...")
                        .complexity(HashFamily.PER_FIELD_COMPLEXITY)
                        .flags(WRITE, FAST)
                        .key(1, RW, DELETE)
                        .members(2, 1)
                        .notifies(HASH_FIELD.deleteEvent)
                        .handler(HashWriteCommands::hdel));
    }

    private static CommandBuilder declareHset(String name) {
        return declareCommand(name, -4, "2.0.0")
                .syntax("key (field value)...")
                .complexity(HashFamily.PER_FIELD_COMPLEXITY)
                .flags(WRITE, DENYOOM, FAST)
                .key(1, RW, UPDATE)
                .members(2, 2)
                .notifies(HashFamily.HSET);
    }

    private static int setFields(Call call, Db db) {
        if (call.count() % 2 != 0) {
            throw Errors.wrongArity(call.command());
        }
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            return putPairs(hash, call, 2, call.count(), NO_DEADLINE);
        }
    }

    /**
     * Sets the fields and values from index {@code first} to {@code end}, and counts the new
     * fields.
     */
    static int putPairs(HashValue hash, Args args, int first, int end, long expirationTime) {
        int added = 0;
        for (int i = first; i < end; i += 2) {
            int remainingPairs = (end - i) / 2;
            added +=
                    hash.putFirstOf(remainingPairs, args.arg(i), args.arg(i + 1), expirationTime)
                            ? 1
                            : 0;
            hash.addSubkey(args.arg(i));
        }
        return added;
    }

    private static void hmset(Call call, Db db, Reply reply) {
        setFields(call, db);
        reply.ok();
    }

    private static void hsetnx(Call call, Db db, Reply reply) {
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            boolean missing = hash.get(call.arg(2)) == null;
            if (missing) {
                hash.put(call.arg(2), call.arg(3));
                hash.addSubkey(call.arg(2));
            }
            reply.oneIf(missing);
        }
    }

    private static void hdel(Call call, Db db, Reply reply) {
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            int removed = 0;
            for (int i = 2; i < call.count(); i++) {
                if (hash.remove(call.arg(i))) {
                    hash.addSubkey(call.arg(i));
                    removed++;
                }
            }
            reply.integer(removed);
        }
    }
}
