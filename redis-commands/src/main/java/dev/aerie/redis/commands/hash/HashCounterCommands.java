package dev.aerie.redis.commands.hash;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.HashValue.KEEP_DEADLINE;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.commands.hash.HashFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.CheckedMath;
import dev.aerie.redis.commands.common.Decimals;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** HINCRBY and HINCRBYFLOAT. A missing field counts as 0, and an existing field keeps its TTL. */
final class HashCounterCommands {
    private final BytesBuilder digits = new BytesBuilder();

    void install(Registrar registrar) {
        registrar.add(
                declareCounter("hincrby", "2.0.0")
                        .summary("Increments the integer in a hash field, which defaults to 0.")
                        .syntax("key field increment:integer")
                        .handler(this::hincrby),
                declareCounter("hincrbyfloat", "2.6.0")
                        .summary(
                                "Increments the floating-point number in a hash field, which defaults to 0.")
                        .syntax("key field increment:double")
                        .handler(this::hincrbyfloat));
    }

    private static CommandBuilder declareCounter(String name, String since) {
        return declareCommand(name, 4, since)
                .flags(WRITE, DENYOOM, FAST)
                .key(1, RW, ACCESS, UPDATE)
                .member(2)
                .notifies(KeyEvent.hash(name));
    }

    private void hincrby(Call call, Db db, Reply reply) {
        long amount = call.asLong(3);
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            ByteSource current = hash.get(call.arg(2));
            long sum =
                    current == null ? amount : CheckedMath.addOrFail(parseInteger(current), amount);
            hash.put(call.arg(2), digits.clear().appendLong(sum), getTtlPolicy(current));
            hash.addSubkey(call.arg(2));
            reply.integer(sum);
        }
    }

    private long parseInteger(ByteSource value) {
        if (value.length() <= Longs.MAX_BYTES) {
            long number = Longs.parse(digits.clear().append(value));
            if (Longs.isValid(digits, number)) {
                return number;
            }
        }
        throw Errors.of("hash value is not an integer");
    }

    private void hincrbyfloat(Call call, Db db, Reply reply) {
        BigDecimal amount = Decimals.parse(call.arg(3), "value is not a valid float");
        if (Decimals.isInfinite(amount)) {
            throw Errors.of("value is NaN or Infinity");
        }
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            ByteSource current = hash.get(call.arg(2));
            Bytes sum =
                    Decimals.addAndFormat(
                            current == null ? BigDecimal.ZERO : parseDecimal(current), amount);
            hash.put(call.arg(2), sum, getTtlPolicy(current));
            hash.addSubkey(call.arg(2));
            // The result is propagated, since a replica's arithmetic may round differently.
            Effect effect = call.propagate("HSETEX").add(call.arg(1)).add("KEEPTTL");
            effect.add("FIELDS").add(1).add(call.arg(2)).add(sum);
            reply.bulk(sum);
        }
    }

    private static BigDecimal parseDecimal(ByteSource value) {
        return Decimals.parse(value, "hash value is not a float");
    }

    /**
     * Keeps the TTL of an existing field only: a missing one may be expired but not yet deleted.
     */
    private static long getTtlPolicy(@Nullable ByteSource current) {
        return current == null ? NO_DEADLINE : KEEP_DEADLINE;
    }
}
