package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.CheckedMath;
import dev.aerie.redis.commands.common.Decimals;
import java.math.BigDecimal;

/** The INCR and DECR family. A missing key counts as 0. */
final class StringCounterCommands {
    static final KeyEvent INCRBY = KeyEvent.string("incrby");
    static final KeyEvent INCRBYFLOAT = KeyEvent.string("incrbyfloat");

    private static final String NOT_A_FLOAT = "value is not a valid float";

    private StringCounterCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCounter("incr", 2, "1.0.0")
                        .summary("Increments the integer at a key by 1.")
                        .syntax("key")
                        .handler((call, db, reply) -> incrementBy(1, call, db, reply)),
                declareCounter("decr", 2, "1.0.0")
                        .summary("Decrements the integer at a key by 1.")
                        .syntax("key")
                        .handler((call, db, reply) -> incrementBy(-1, call, db, reply)),
                declareCounter("incrby", 3, "1.0.0")
                        .summary("Increments the integer at a key by an amount.")
                        .syntax("key increment:integer")
                        .handler((call, db, reply) -> incrementBy(call.asLong(2), call, db, reply)),
                declareCounter("decrby", 3, "1.0.0")
                        .summary("Decrements the integer at a key by an amount.")
                        .syntax("key decrement:integer")
                        .handler(StringCounterCommands::decrBy),
                declareCounter("incrbyfloat", 3, "2.6.0")
                        .summary("Increments the floating-point number at a key by an amount.")
                        .syntax("key increment:double")
                        .notifies(INCRBYFLOAT)
                        .handler(StringCounterCommands::incrByFloat));
    }

    private static CommandBuilder declareCounter(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .flags(WRITE, DENYOOM, FAST)
                .key(1, RW, ACCESS, UPDATE)
                .notifies(INCRBY);
    }

    /** Parses {@code value} as a decimal number, which is 0 if the key is missing. */
    static BigDecimal parseDecimal(StringValue value) {
        return value.exists() ? Decimals.parse(value, NOT_A_FLOAT) : BigDecimal.ZERO;
    }

    private static void incrementBy(long amount, Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), Type.STRING)) {
            long sum = CheckedMath.addOrFail(value.asLong(), amount);
            value.setLong(sum);
            reply.integer(sum);
        }
    }

    private static void decrBy(Call call, Db db, Reply reply) {
        long amount = call.asLong(2);
        if (amount == Long.MIN_VALUE) {
            throw Errors.of("decrement would overflow");
        }
        incrementBy(-amount, call, db, reply);
    }

    private static void incrByFloat(Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), Type.STRING)) {
            Bytes sum =
                    Decimals.addAndFormat(
                            parseDecimal(value), Decimals.parse(call.arg(2), NOT_A_FLOAT));
            value.set(sum);
            // The result is propagated, since a replica's arithmetic may round differently.
            call.propagate("SET").add(call.arg(1)).add(sum).add("KEEPTTL");
            reply.bulk(sum);
        }
    }
}
