package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.commands.string.SetOptions.SET;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ExpireUnit;

/** MSET, MSETNX and MSETEX, which set several keys atomically. */
final class MultiSetCommands {
    private static final String[] MULTI_SHARD_TIPS = {
        "request_policy:multi_shard", "response_policy:all_succeeded"
    };

    private final SetOptions options = new SetOptions();

    void install(Registrar registrar) {
        registrar.add(
                declareMultiSet("mset", -3, "1.0.1")
                        .summary("Sets several keys atomically.")
                        .syntax("(key value)...")
                        .tips(MULTI_SHARD_TIPS)
                        .keys(1, -1, 2, OW, UPDATE)
                        .handler(MultiSetCommands::mset),
                declareMultiSet("msetnx", -3, "1.0.1")
                        .summary("Sets several keys only if none of them exists.")
                        .syntax("(key value)...")
                        .keys(1, -1, 2, OW, INSERT)
                        .handler(MultiSetCommands::msetNx),
                declareMultiSet("msetex", -4, "8.4.0")
                        .summary(
                                "Sets several keys atomically, with one optional condition and TTL.")
                        .syntax(
                                "numkeys:integer (key value)... [NX|XX] ["
                                        + ExpireUnit.SYNTAX
                                        + "|KEEPTTL]")
                        .tips(MULTI_SHARD_TIPS)
                        .keys(
                                KeySpec.of(
                                        new KeySpec.AtIndex(1),
                                        new KeySpec.CountedPairs(),
                                        OW,
                                        UPDATE))
                        .handler(this::msetEx));
    }

    private static CommandBuilder declareMultiSet(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .complexity("O(N) for N keys")
                .flags(WRITE, DENYOOM)
                .notifies(SET);
    }

    private static void mset(Call call, Db db, Reply reply) {
        requirePairs(call);
        writePairs(call, db);
        reply.ok();
    }

    private static void msetNx(Call call, Db db, Reply reply) {
        requirePairs(call);
        for (int i = 1; i < call.count(); i += 2) {
            try (var value = db.forWrite(call.arg(i), Type.ANY)) {
                if (value.exists()) {
                    reply.integer(0);
                    return;
                }
            }
        }
        writePairs(call, db);
        reply.integer(1);
    }

    private static void requirePairs(Call call) {
        if (call.count() % 2 == 0) {
            throw Errors.wrongArity(call.command());
        }
    }

    private static void writePairs(Call call, Db db) {
        for (int i = 1; i < call.count(); i += 2) {
            try (var value = db.forOverwrite(call.arg(i), Type.STRING)) {
                value.set(call.arg(i + 1), NO_DEADLINE);
            }
        }
    }

    private void msetEx(Call call, Db db, Reply reply) {
        long pairs = call.asLong(1, 1, Integer.MAX_VALUE, "invalid numkeys value");
        if (pairs > (call.count() - 2) / 2) {
            throw Errors.of("wrong number of key-value pairs");
        }
        int end = 2 + 2 * (int) pairs;
        options.parse(call, end, db.now(), false);
        for (int i = 2; i < end && options.isConditional(); i += 2) {
            try (var value = db.forOverwrite(call.arg(i), Type.STRING)) {
                if (!options.isConditionMet(value, call)) {
                    reply.integer(0);
                    return;
                }
            }
        }
        for (int i = 2; i < end; i += 2) {
            try (var value = db.forOverwrite(call.arg(i), Type.STRING)) {
                options.storeValue(value, call.arg(i + 1));
                if (options.hasExpirationTime()) { // the reverse of SET's order, as in Redis
                    value.announce(KeyEvent.EXPIRE);
                    value.announce(SET);
                }
            }
        }
        options.propagateMsetex(call, end);
        reply.integer(1);
    }
}
