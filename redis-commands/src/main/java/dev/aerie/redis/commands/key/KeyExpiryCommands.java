package dev.aerie.redis.commands.key;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.commands.common.ExpireCondition.GT;
import static dev.aerie.redis.commands.common.ExpireCondition.LT;
import static dev.aerie.redis.commands.common.ExpireCondition.NX;
import static dev.aerie.redis.commands.common.ExpireUnit.EX;
import static dev.aerie.redis.commands.common.ExpireUnit.EXAT;
import static dev.aerie.redis.commands.common.ExpireUnit.PX;
import static dev.aerie.redis.commands.common.ExpireUnit.PXAT;
import static dev.aerie.redis.commands.key.KeyFamily.NONDETERMINISTIC;
import static dev.aerie.redis.commands.key.KeyFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ExpireCondition;
import dev.aerie.redis.commands.common.ExpireUnit;
import dev.aerie.redis.commands.common.KeyExpiration;

/** The EXPIRE and TTL families and PERSIST. */
final class KeyExpiryCommands {
    private static final int FIRST_CONDITION = 3;
    private static final long NO_SUCH_KEY = -2;
    private static final long NO_TTL = -1;

    private KeyExpiryCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareExpireCommand(
                        "expire", "1.0.0", EX, "seconds:integer", "after a TTL in seconds"),
                declareExpireCommand(
                        "pexpire",
                        "2.6.0",
                        PX,
                        "milliseconds:integer",
                        "after a TTL in milliseconds"),
                declareExpireCommand(
                        "expireat",
                        "1.2.0",
                        EXAT,
                        "unix-time-seconds:unix-time",
                        "at a Unix timestamp in seconds"),
                declareExpireCommand(
                        "pexpireat",
                        "2.6.0",
                        PXAT,
                        "unix-time-milliseconds:unix-time",
                        "at a Unix timestamp in milliseconds"),
                declareTtlCommand(
                        "ttl",
                        "1.0.0",
                        EX,
                        "the remaining TTL of a key in seconds",
                        NONDETERMINISTIC),
                declareTtlCommand(
                        "pttl",
                        "2.6.0",
                        PX,
                        "the remaining TTL of a key in milliseconds",
                        NONDETERMINISTIC),
                declareTtlCommand(
                        "expiretime",
                        "7.0.0",
                        EXAT,
                        "a key's expiration time as a Unix timestamp in seconds"),
                declareTtlCommand(
                        "pexpiretime",
                        "7.0.0",
                        PXAT,
                        "a key's expiration time as a Unix timestamp in milliseconds"),
                declareCommand("persist", 2, "2.2.0")
                        .summary("Removes the TTL of a key.")
                        .syntax("key")
                        .flags(WRITE, FAST)
                        .key(1, RW, UPDATE)
                        .handler(KeyExpiryCommands::persist));
    }

    private static Command declareExpireCommand(
            String name, String since, ExpireUnit unit, String argument, String timeDescription) {
        return declareCommand(name, -3, since)
                .summary("Sets a key to expire " + timeDescription + ".")
                .syntax("key " + argument + " [NX|XX|GT|LT]")
                .flags(WRITE, FAST)
                .key(1, RW, UPDATE)
                .handler((call, db, reply) -> expire(unit, call, db, reply));
    }

    private static Command declareTtlCommand(
            String name, String since, ExpireUnit unit, String replyDescription, String... tips) {
        return declareCommand(name, 2, since)
                .summary("Returns " + replyDescription + ".")
                .syntax("key")
                .tips(tips)
                .flags(READONLY, FAST)
                .key(1, RO, ACCESS)
                .handler((call, db, reply) -> replyTtl(unit, call, db, reply));
    }

    private static void expire(ExpireUnit unit, Call call, Db db, Reply reply) {
        if (call.count() > FIRST_CONDITION) {
            checkConditions(call);
        }
        long expirationTime = unit.toExpirationTime(call, call.asLong(2), db.now(), Long.MAX_VALUE);
        try (var value = db.forWrite(call.arg(1), Type.ANY)) {
            boolean applies = value.exists();
            for (int i = FIRST_CONDITION; applies && i < call.count(); i++) {
                applies = parseCondition(call, i).allows(value.deadline(), expirationTime);
            }
            if (applies) {
                KeyExpiration.expireAt(value, expirationTime, call, db, FIRST_CONDITION);
            }
            reply.oneIf(applies);
        }
    }

    private static void checkConditions(Call call) {
        int conditionMask = 0;
        for (int i = FIRST_CONDITION; i < call.count(); i++) {
            conditionMask |= toMask(parseCondition(call, i));
        }
        if ((conditionMask & toMask(NX)) != 0 && conditionMask != toMask(NX)) {
            throw Errors.of("NX and XX, GT or LT options at the same time are not compatible");
        }
        if ((conditionMask & toMask(GT)) != 0 && (conditionMask & toMask(LT)) != 0) {
            throw Errors.of("GT and LT options at the same time are not compatible");
        }
    }

    private static int toMask(ExpireCondition condition) {
        return 1 << condition.ordinal();
    }

    private static ExpireCondition parseCondition(Call call, int index) {
        ExpireCondition condition = ExpireCondition.fromKeyword(call.arg(index));
        if (condition == null) {
            throw Errors.of("Unsupported option " + call.arg(index).toLatin1());
        }
        return condition;
    }

    private static void replyTtl(ExpireUnit unit, Call call, Db db, Reply reply) {
        try (var value = db.peek(call.arg(1))) {
            if (value.deadline() != NO_DEADLINE) {
                reply.integer(unit.convertRounded(value.deadline(), db.now()));
            } else {
                reply.integer(value.exists() ? NO_TTL : NO_SUCH_KEY);
            }
        }
    }

    private static void persist(Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), Type.ANY)) {
            reply.oneIf(KeyExpiration.persist(value));
        }
    }
}
