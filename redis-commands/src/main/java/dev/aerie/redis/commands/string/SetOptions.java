package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.commands.common.ExpireUnit;
import org.jspecify.annotations.Nullable;

/** The options of SET and MSETEX. One instance is reused across calls. */
final class SetOptions {
    static final KeyEvent SET = KeyEvent.string("set");

    private @Nullable SetCondition condition;
    private int operandIndex;
    private @Nullable ExpireUnit unit;
    private int amountIndex;
    private boolean keepsTtl;
    private boolean returnsOldValue;
    private long expirationTime;

    /**
     * Parses the arguments from {@code first} on. An option may be repeated but not contradicted.
     *
     * @param mayRead whether GET and the comparisons are allowed
     */
    void parse(Call call, int first, long now, boolean mayRead) {
        condition = null;
        unit = null;
        operandIndex = 0;
        keepsTtl = returnsOldValue = false;
        for (int i = first; i < call.count(); ) {
            i = parseOption(call, i);
        }
        if ((keepsTtl && unit != null) || (readsValue() && !mayRead)) {
            throw Errors.syntax();
        }
        expirationTime =
                unit == null ? NO_DEADLINE : unit.parsePositiveTime(call, amountIndex, now);
    }

    /** Returns the index of the next option. */
    private int parseOption(Call call, int index) {
        Bytes option = call.arg(index);
        boolean isLast = index + 1 == call.count();
        ExpireUnit newUnit = ExpireUnit.fromKeyword(option);
        SetCondition newCondition = newUnit == null ? SetCondition.fromKeyword(option) : null;
        if (newUnit != null) {
            requireSyntax(!isLast && (unit == null || unit == newUnit));
            unit = newUnit;
            amountIndex = ++index;
        } else if (newCondition != null) {
            requireSyntax(condition == null || condition == newCondition);
            requireSyntax(!(isLast && newCondition.isComparison()));
            condition = newCondition;
            operandIndex = newCondition.isComparison() ? ++index : 0;
        } else if (option.is("GET")) {
            returnsOldValue = true;
        } else {
            requireSyntax(option.is("KEEPTTL"));
            keepsTtl = true;
        }
        return index + 1;
    }

    private static void requireSyntax(boolean wellFormed) {
        if (!wellFormed) {
            throw Errors.syntax();
        }
    }

    boolean isConditional() {
        return condition != null;
    }

    boolean hasExpired(Db db) {
        return expirationTime != NO_DEADLINE && db.hasPassed(expirationTime);
    }

    boolean returnsOldValue() {
        return returnsOldValue;
    }

    /** Only GET counts as a keyspace hit or miss, but a comparison also requires a string. */
    Db.Access getAccess() {
        if (returnsOldValue) {
            return Db.Access.READ_WRITE;
        }
        return readsValue() ? Db.Access.WRITE : Db.Access.OVERWRITE;
    }

    private boolean readsValue() {
        return returnsOldValue || (condition != null && condition.isComparison());
    }

    /** Whether the call has the same effect on any server at any later time. */
    boolean canPropagateAsIs() {
        return !readsValue() && (unit == null || unit == ExpireUnit.PXAT);
    }

    boolean isConditionMet(StringValue value, Call call) {
        return condition == null || condition.isMet(value, call.arg(operandIndex));
    }

    boolean hasExpirationTime() {
        return unit != null;
    }

    /** Sets {@code value} to {@code content} with the requested TTL, and publishes no event. */
    void storeValue(StringValue value, Bytes content) {
        value.set(content, keepsTtl ? value.deadline() : expirationTime);
    }

    void writeValue(StringValue value, Bytes content) {
        if (keepsTtl) {
            storeValue(value, content);
        } else {
            writeValue(value, content, expirationTime);
        }
    }

    /** Propagates an MSETEX that has a relative TTL with the absolute time. */
    void propagateMsetex(Call call, int endOfPairs) {
        if (unit == ExpireUnit.EX || unit == ExpireUnit.PX) {
            Effect msetex = call.propagate("MSETEX").add(call, 1, endOfPairs);
            if (condition != null) {
                msetex.add(condition.name());
            }
            msetex.add("PXAT").add(expirationTime);
        }
    }

    static void writeValue(StringValue value, Bytes content, long expirationTime) {
        value.set(content, expirationTime);
        if (expirationTime != NO_DEADLINE) {
            value.announce(SET);
            value.announce(KeyEvent.EXPIRE);
        }
    }

    /** Propagates the write as an unconditional SET. */
    void propagate(Call call, Bytes key, Bytes content) {
        Effect set = call.propagate("SET").add(key).add(content);
        if (keepsTtl) {
            set.add("KEEPTTL");
        } else if (expirationTime != NO_DEADLINE) {
            set.add("PXAT").add(expirationTime);
        }
    }
}
