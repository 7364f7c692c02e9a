package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RM;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.VARIABLE_FLAGS;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.commands.common.KeyFlags;

/** DELEX, DELIFEQ and DIGEST: compare-and-delete by value or by hash. */
final class StringCompareCommands {
    private static final String LINEAR_COMPLEXITY = "O(N) for a string of N bytes";

    private StringCompareCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("delex", -2, "8.4.0")
                        .summary(
                                "Deletes a key, optionally only if its value or digest meets a condition.")
                        .syntax("key [" + SetCondition.COMPARISON_SYNTAX + "]")
                        .complexity(LINEAR_COMPLEXITY)
                        .flags(WRITE, FAST)
                        .key(1, RW, DELETE, VARIABLE_FLAGS)
                        .keyFinder(StringCompareCommands::findKey)
                        .notifies(KeyEvent.DEL)
                        .handler(StringCompareCommands::delEx),
                declareCommand("delifeq", 3, "9.0.0")
                        .summary("Deletes a key only if its value equals the given string.")
                        .syntax("key value")
                        .complexity(LINEAR_COMPLEXITY)
                        .flags(WRITE, FAST)
                        .key(1, RM, DELETE)
                        .notifies(KeyEvent.DEL)
                        .handler(StringCompareCommands::delIfEq),
                declareCommand("digest", 2, "8.4.0")
                        .summary("Returns the XXH3 hash of a string, for IFDEQ and IFDNE.")
                        .syntax("key")
                        .complexity(LINEAR_COMPLEXITY)
                        .flags(READONLY, FAST)
                        .key(1, RO, ACCESS)
                        .handler(StringCompareCommands::digest));
    }

    /** Unlike in Redis, a comparison needs read access, since its result reveals the value. */
    private static boolean findKey(Args args, KeyFinder.Found found) {
        found.key(1, args.count() > 2 ? KeyFlags.READS_AND_DELETES : KeyFlags.REMOVES);
        return true;
    }

    private static void delEx(Call call, Db db, Reply reply) {
        if (call.count() != 2 && call.count() != 4) {
            throw Errors.wrongArity(call.command());
        }
        boolean isConditional = call.count() == 4;
        var access = isConditional ? Db.Access.READ_WRITE : Db.Access.OVERWRITE;
        try (var value = db.open(call.arg(1), Type.ANY, access)) {
            deleteIf(
                    value.exists() && (!isConditional || isConditionMet(value, call)),
                    value,
                    call,
                    reply);
        }
    }

    private static boolean isConditionMet(Value value, Call call) {
        if (value.type() != Type.STRING) {
            throw Errors.of("Key should be of string type if conditions are specified");
        }
        SetCondition condition = SetCondition.fromKeyword(call.arg(2));
        if (condition == null || !condition.isComparison()) {
            throw Errors.of("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
        }
        return condition.isMet(value.as(Type.STRING), call.arg(3));
    }

    private static void delIfEq(Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), Type.STRING)) {
            deleteIf(SetCondition.IFEQ.isMet(value, call.arg(2)), value, call, reply);
        }
    }

    private static void deleteIf(boolean conditionMet, Value value, Call call, Reply reply) {
        if (conditionMet) {
            value.delete();
            call.propagate("DEL").add(call.arg(1));
        }
        reply.oneIf(conditionMet);
    }

    private static void digest(Call call, Db db, Reply reply) {
        try (var value = db.forRead(call.arg(1), Type.STRING)) {
            if (value.exists()) {
                reply.bulk(SetCondition.computeDigest(value));
            } else {
                reply.nullValue();
            }
        }
    }
}
