package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.commands.string.StringFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.CheckedMath;
import dev.aerie.redis.commands.common.Decimals;
import dev.aerie.redis.commands.common.ExpireUnit;
import dev.aerie.redis.commands.common.KeyExpiration;
import java.math.BigDecimal;

/**
 * INCREX, which increments a number within bounds and sets its TTL in one step, as a rate limiter
 * needs. It replies with the value and the applied increment, and is propagated as SET.
 */
final class IncrexCommand {
    private final IncrexOptions options = new IncrexOptions();

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("increx", -2, "8.8.0")
                        .summary(
                                "Increments the number at a key within optional bounds, and optionally sets its TTL.")
                        .syntax(
                                "key [BYFLOAT float:double|BYINT integer:integer] [SATURATE]"
                                        + " [LBOUND lowerbound] [UBOUND upperbound] ["
                                        + ExpireUnit.SYNTAX
                                        + "|PERSIST] [ENX]")
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, ACCESS, UPDATE)
                        .handler(this::increx));
    }

    private void increx(Call call, Db db, Reply reply) {
        options.parse(call, db.now());
        try (var value = db.forWrite(call.arg(1), Type.STRING)) {
            if (options.isDecimal) {
                incrementDecimal(value, call, db, reply);
            } else {
                incrementInteger(value, call, db, reply);
            }
        }
    }

    private void incrementInteger(StringValue value, Call call, Db db, Reply reply) {
        long oldValue = value.asLong();
        long sum = CheckedMath.addSaturating(oldValue, options.increment);
        long newValue = Math.clamp(sum, options.lowerBound, options.upperBound);
        boolean isInBounds = newValue == sum && sum == oldValue + options.increment;
        if (!isInBounds && !options.saturates) {
            replyIntegers(oldValue, 0, reply);
            return;
        }
        long applied = newValue - oldValue;
        if ((applied < 0) != (newValue < oldValue)) {
            throw Errors.of("applied increment would overflow");
        }
        replyIntegers(newValue, applied, reply);
        if (!deleteIfExpired(value, call, db)) {
            value.setLong(newValue);
            value.announce(StringCounterCommands.INCRBY);
            updateTtl(value, call.propagate("SET").add(call.arg(1)).add(newValue));
        }
    }

    private static void replyIntegers(long value, long applied, Reply reply) {
        reply.array(2);
        reply.integer(value);
        reply.integer(applied);
    }

    private void incrementDecimal(StringValue value, Call call, Db db, Reply reply) {
        BigDecimal oldValue = StringCounterCommands.parseDecimal(value);
        if (Decimals.isInfinite(oldValue)) {
            throw Errors.of("value cannot be Infinity");
        }
        BigDecimal sum = Decimals.add(oldValue, options.decimalIncrement);
        BigDecimal newValue = sum.max(options.decimalLowerBound).min(options.decimalUpperBound);
        boolean isInBounds = newValue.compareTo(sum) == 0 && !Decimals.isInfinite(sum);
        if (!isInBounds && !options.saturates) {
            replyDecimals(Decimals.format(oldValue), BigDecimal.ZERO, reply);
            return;
        }
        BigDecimal applied = Decimals.add(newValue, oldValue.negate());
        if (Decimals.isInfinite(applied) || Decimals.isInfinite(newValue)) {
            throw Errors.of("applied increment would be Infinity");
        }
        Bytes text = Decimals.format(newValue);
        replyDecimals(text, applied, reply);
        if (!deleteIfExpired(value, call, db)) {
            value.set(text);
            value.announce(StringCounterCommands.INCRBYFLOAT);
            updateTtl(value, call.propagate("SET").add(call.arg(1)).add(text));
        }
    }

    private static void replyDecimals(Bytes value, BigDecimal applied, Reply reply) {
        reply.array(2);
        reply.number(value);
        reply.number(Decimals.format(applied));
    }

    private boolean setsTtl(StringValue value) {
        return options.expirationTime != NO_DEADLINE
                && !(options.keepsExistingTtl && value.deadline() != NO_DEADLINE);
    }

    /** Deletes the key if its new expiration time is in the past, and returns whether it is. */
    private boolean deleteIfExpired(StringValue value, Call call, Db db) {
        if (!setsTtl(value) || !db.hasPassed(options.expirationTime)) {
            return false;
        }
        if (value.delete()) {
            value.announce(KeyEvent.DEL);
            call.propagateExpiry(value.key());
        }
        call.countExpiredKey();
        return true;
    }

    /**
     * Applies the TTL option to {@code value}, and appends its equivalent to the propagated SET.
     */
    private void updateTtl(StringValue value, Effect propagatedSet) {
        if (options.persists) {
            KeyExpiration.persist(value);
        } else if (setsTtl(value)) {
            value.setDeadline(options.expirationTime);
            value.announce(KeyEvent.EXPIRE);
            propagatedSet.add("PXAT").add(options.expirationTime);
        } else {
            propagatedSet.add("KEEPTTL");
        }
    }
}
