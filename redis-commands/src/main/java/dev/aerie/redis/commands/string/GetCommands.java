package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ExpireUnit;
import dev.aerie.redis.commands.common.KeyExpiration;
import org.jspecify.annotations.Nullable;

/** GET, MGET, GETDEL and GETEX. */
final class GetCommands {
    private GetCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("get", 2, "1.0.0")
                        .summary("Returns the string at a key, or null.")
                        .syntax("key")
                        .flags(READONLY, FAST)
                        .key(1, RO, ACCESS)
                        .handler(GetCommands::get),
                declareCommand("mget", -2, "1.0.0")
                        .summary(
                                "Returns the strings at several keys, with null for a missing key or another type.")
                        .syntax("key...")
                        .complexity("O(N) for N keys")
                        .tips("request_policy:multi_shard")
                        .flags(READONLY, FAST)
                        .keys(1, -1, 1, RO, ACCESS)
                        .handler(GetCommands::mget),
                declareCommand("getdel", 2, "6.2.0")
                        .summary("Returns the string at a key, and deletes the key.")
                        .syntax("key")
                        .flags(WRITE, FAST)
                        .key(1, RW, ACCESS, DELETE)
                        .notifies(KeyEvent.DEL)
                        .handler(GetCommands::getDel),
                declareCommand("getex", -2, "6.2.0")
                        .summary(
                                "Returns the string at a key, and optionally sets or removes its TTL.")
                        .syntax("key [" + ExpireUnit.SYNTAX + "|PERSIST]")
                        .flags(WRITE, FAST)
                        .key(1, RW, ACCESS, UPDATE)
                        .handler(GetCommands::getEx));
    }

    /** Replies with the string, or with null if its key is missing. */
    static void replyValue(StringValue value, Reply reply) {
        if (value.exists()) {
            reply.bulk(value);
        } else {
            reply.nullValue();
        }
    }

    private static void get(Call call, Db db, Reply reply) {
        try (var value = db.forRead(call.arg(1), Type.STRING)) {
            replyValue(value, reply);
        }
    }

    private static void mget(Call call, Db db, Reply reply) {
        reply.array(call.count() - 1);
        for (int i = 1; i < call.count(); i++) {
            try (var value = db.forRead(call.arg(i), Type.STRING)) {
                replyValue(value, reply);
            } catch (CommandException _) { // the key holds another type
                reply.nullValue();
            }
        }
    }

    private static void getDel(Call call, Db db, Reply reply) {
        try (var value = db.open(call.arg(1), Type.STRING, Db.Access.READ_WRITE)) {
            replyValue(value, reply);
            if (value.delete()) {
                call.propagate("DEL").add(call.arg(1));
            }
        }
    }

    private static void getEx(Call call, Db db, Reply reply) {
        ExpireUnit unit = parseGetExUnit(call);
        try (var value = db.open(call.arg(1), Type.STRING, Db.Access.READ_WRITE)) {
            replyValue(value, reply);
            if (unit != null && value.exists()) {
                long expirationTime = unit.parsePositiveTime(call, call.count() - 1, db.now());
                KeyExpiration.expireAt(value, expirationTime, call, db, call.count());
            } else if (call.count() > 2 && KeyExpiration.persist(value)) {
                call.propagate("PERSIST").add(call.arg(1));
            }
        }
    }

    /** Null for PERSIST or no option. The one option may be repeated, and the last one counts. */
    private static @Nullable ExpireUnit parseGetExUnit(Call call) {
        ExpireUnit unit = call.count() > 2 ? ExpireUnit.fromKeyword(call.arg(2)) : null;
        int step = unit == null ? 1 : 2;
        for (int i = 2; i < call.count(); i += step) {
            if (i + step > call.count() || !call.is(i, unit == null ? "PERSIST" : unit.name())) {
                throw Errors.syntax();
            }
        }
        return unit;
    }
}
