package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.KeyFlag.VARIABLE_FLAGS;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.commands.string.SetOptions.SET;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ExpireUnit;
import dev.aerie.redis.commands.common.KeyFlags;

/** SET, and the older commands that are special cases of it. */
final class StringSetCommands {
    private final SetOptions options = new SetOptions();

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("set", -3, "1.0.0")
                        .summary("Sets a key to a string, overwriting a value of any type.")
                        .syntax(
                                "key value [NX|XX|"
                                        + SetCondition.COMPARISON_SYNTAX
                                        + "] [GET] ["
                                        + ExpireUnit.SYNTAX
                                        + "|KEEPTTL]")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, ACCESS, UPDATE, VARIABLE_FLAGS)
                        .keyFinder(StringSetCommands::findKey)
                        .notifies(SET)
                        .handler(this::set),
                declareCommand("setnx", 3, "1.0.0")
                        .summary("Sets a key to a string only if the key does not exist.")
                        .syntax("key value")
                        .deprecated("2.6.12", "`SET` with `NX`")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, OW, INSERT)
                        .notifies(SET)
                        .handler(StringSetCommands::setNx),
                declareSetWithTtl("setex", "2.0.0", ExpireUnit.EX, "seconds"),
                declareSetWithTtl("psetex", "2.6.0", ExpireUnit.PX, "milliseconds"),
                declareCommand("getset", 3, "1.0.0")
                        .summary("Sets a key to a string, and returns the previous string.")
                        .syntax("key value")
                        .deprecated("6.2.0", "`SET` with `GET`")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, ACCESS, UPDATE)
                        .notifies(SET)
                        .handler(StringSetCommands::getSet));
    }

    private static Command declareSetWithTtl(
            String name, String since, ExpireUnit unit, String unitName) {
        return declareCommand(name, 4, since)
                .summary("Sets a key to a string with a TTL in " + unitName + ".")
                .syntax("key " + unitName + ":integer value")
                .deprecated("2.6.12", "`SET` with `" + unit + "`")
                .flags(WRITE, DENYOOM)
                .key(1, OW, UPDATE)
                .notifies(SET)
                .handler((call, db, reply) -> setWithTtl(unit, call, db, reply));
    }

    /** SET needs read access only if it returns or compares the old value. */
    private static boolean findKey(Args args, KeyFinder.Found found) {
        boolean reads = false;
        for (int i = 3; i < args.count(); i++) {
            SetCondition condition = SetCondition.fromKeyword(args.arg(i));
            reads |= args.is(i, "GET") || (condition != null && condition.isComparison());
        }
        found.key(1, reads ? KeyFlags.READS_AND_UPDATES : KeyFlags.OVERWRITES);
        return true;
    }

    private void set(Call call, Db db, Reply reply) {
        if (call.count() > 3) {
            setWithOptions(call, db, reply);
            return;
        }
        try (var value = db.forOverwrite(call.arg(1), Type.STRING)) {
            value.set(call.arg(2), NO_DEADLINE);
        }
        reply.ok();
    }

    private void setWithOptions(Call call, Db db, Reply reply) {
        options.parse(call, 3, db.now(), true);
        try (var value = db.open(call.arg(1), Type.STRING, options.getAccess())) {
            boolean allowed = options.isConditionMet(value, call);
            if (options.returnsOldValue()) {
                GetCommands.replyValue(value, reply);
            } else if (allowed) {
                reply.ok();
            } else {
                reply.nullValue();
            }
            if (allowed && options.hasExpired(db)) {
                discardExpired(value, call);
            } else if (allowed) {
                options.writeValue(value, call.arg(2));
                if (!options.canPropagateAsIs()) {
                    options.propagate(call, call.arg(1), call.arg(2));
                }
            }
        }
    }

    /** Stores nothing, but still removes the value that the expired one would have replaced. */
    private static void discardExpired(StringValue value, Call call) {
        if (value.delete()) {
            value.announce(KeyEvent.DEL);
            call.propagateDeletion(value.key());
        }
        call.countExpiredKey();
    }

    private static void setNx(Call call, Db db, Reply reply) {
        try (var value = db.forOverwrite(call.arg(1), Type.STRING)) {
            reply.oneIf(!value.exists());
            if (!value.exists()) {
                value.set(call.arg(2), NO_DEADLINE);
            }
        }
    }

    private static void setWithTtl(ExpireUnit unit, Call call, Db db, Reply reply) {
        long expirationTime = unit.parsePositiveTime(call, 2, db.now());
        try (var value = db.forOverwrite(call.arg(1), Type.STRING)) {
            SetOptions.writeValue(value, call.arg(3), expirationTime);
        }
        call.propagate("SET").add(call.arg(1)).add(call.arg(3)).add("PXAT").add(expirationTime);
        reply.ok();
    }

    private static void getSet(Call call, Db db, Reply reply) {
        try (var value = db.open(call.arg(1), Type.STRING, Db.Access.READ_WRITE)) {
            GetCommands.replyValue(value, reply);
            value.set(call.arg(2), NO_DEADLINE);
        }
        call.propagate("SET").add(call, 1, 3);
    }
}
