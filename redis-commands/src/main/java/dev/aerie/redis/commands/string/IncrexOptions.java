package dev.aerie.redis.commands.string;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.commands.common.Decimals;
import dev.aerie.redis.commands.common.ExpireUnit;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The options of INCREX, each allowed once and in any order. One instance is reused across calls.
 */
final class IncrexOptions {
    private static final BigDecimal MIN_DECIMAL = Decimals.MAX_VALUE.negate();

    // The operands of BYINT, which is the default.
    long increment;
    long lowerBound;
    long upperBound;

    // The operands of BYFLOAT.
    boolean isDecimal;
    BigDecimal decimalIncrement = BigDecimal.ZERO;
    BigDecimal decimalLowerBound = BigDecimal.ZERO;
    BigDecimal decimalUpperBound = BigDecimal.ZERO;

    boolean saturates;
    boolean persists;

    /** Whether ENX restricts {@link #expirationTime} to a key without a TTL. */
    boolean keepsExistingTtl;

    /** A Unix time in milliseconds, or {@code NO_DEADLINE}. */
    long expirationTime;

    // The argument index of each operand, or 0 if its option is absent.
    private int incrementIndex;
    private int lowerBoundIndex;
    private int upperBoundIndex;
    private int timeIndex;
    private @Nullable ExpireUnit unit;

    void parse(Call call, long now) {
        increment = 1;
        isDecimal = saturates = persists = keepsExistingTtl = false;
        incrementIndex = lowerBoundIndex = upperBoundIndex = 0;
        unit = null;
        for (int index = 2; index < call.count(); index++) {
            if (index + 1 < call.count() && parseOptionWithOperand(call, index)) {
                index++;
            } else {
                parseFlag(call.arg(index));
            }
        }
        if (isDecimal ? !parseDecimalBounds(call) : !parseIntegerBounds(call)) {
            throw Errors.of("LBOUND can't be greater than UBOUND");
        }
        if (keepsExistingTtl && unit == null) {
            throw Errors.of("ENX flag requires an expiration");
        }
        expirationTime = unit == null ? NO_DEADLINE : unit.parsePositiveTime(call, timeIndex, now);
    }

    /** Returns false if the argument at {@code index} is no such option, or is not allowed here. */
    private boolean parseOptionWithOperand(Call call, int index) {
        Bytes option = call.arg(index);
        if (incrementIndex == 0 && option.is("BYINT")) {
            incrementIndex = index + 1;
            increment = call.asLong(incrementIndex, "Increment is not an integer or out of range");
        } else if (incrementIndex == 0 && option.is("BYFLOAT")) {
            incrementIndex = index + 1;
            isDecimal = true;
            decimalIncrement =
                    Decimals.parse(call.arg(incrementIndex), "Increment is not a valid float");
            if (Decimals.isInfinite(decimalIncrement)) {
                throw Errors.of("BYFLOAT increment cannot be Infinity");
            }
        } else if (lowerBoundIndex == 0 && option.is("LBOUND")) {
            lowerBoundIndex = index + 1;
        } else if (upperBoundIndex == 0 && option.is("UBOUND")) {
            upperBoundIndex = index + 1;
        } else if (unit == null && !persists) {
            unit = ExpireUnit.fromKeyword(option);
            timeIndex = index + 1;
            return unit != null;
        } else {
            return false;
        }
        return true;
    }

    private void parseFlag(Bytes option) {
        if (!saturates && option.is("SATURATE")) {
            saturates = true;
        } else if (!keepsExistingTtl && !persists && option.is("ENX")) {
            keepsExistingTtl = true;
        } else if (!keepsExistingTtl && !persists && unit == null && option.is("PERSIST")) {
            persists = true;
        } else {
            throw Errors.syntax();
        }
    }

    /** Returns whether the bounds are in order. */
    private boolean parseIntegerBounds(Call call) {
        lowerBound =
                lowerBoundIndex == 0
                        ? Long.MIN_VALUE
                        : call.asLong(lowerBoundIndex, "LBOUND is not an integer or out of range");
        upperBound =
                upperBoundIndex == 0
                        ? Long.MAX_VALUE
                        : call.asLong(upperBoundIndex, "UBOUND is not an integer or out of range");
        return lowerBound <= upperBound;
    }

    /** Returns whether the bounds are in order. */
    private boolean parseDecimalBounds(Call call) {
        decimalLowerBound =
                lowerBoundIndex == 0
                        ? MIN_DECIMAL
                        : Decimals.parse(call.arg(lowerBoundIndex), "LBOUND is not a valid float");
        decimalUpperBound =
                upperBoundIndex == 0
                        ? Decimals.MAX_VALUE
                        : Decimals.parse(call.arg(upperBoundIndex), "UBOUND is not a valid float");
        return decimalLowerBound.compareTo(decimalUpperBound) <= 0;
    }
}
