package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.document.Node;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import java.math.BigInteger;

/**
 * The operations of JSON.NUMINCRBY and its siblings. Two integers give an integer or an overflow.
 */
enum Arithmetic {
    ADD,
    MULTIPLY,
    POWER;

    /**
     * As in RedisJSON, only an array's element is computed with exactly above the range of {@code
     * long}.
     */
    Node apply(JsonValue left, JsonValue right, boolean isElement) {
        if (isElement && left.getKind() != Kind.DOUBLE && right.getKind() != Kind.DOUBLE) {
            return applyWidely(toBigInteger(left), toBigInteger(right));
        }
        if (left.getKind() == Kind.INTEGER && right.getKind() == Kind.INTEGER) {
            return Node.of(applyExactly(left.getLong(), right.getLong()));
        }
        double result =
                switch (this) {
                    case ADD -> left.getDouble() + right.getDouble();
                    case MULTIPLY -> left.getDouble() * right.getDouble();
                    case POWER -> Math.pow(left.getDouble(), right.getDouble());
                };
        if (!Double.isFinite(result)) {
            throw isElement && left.getKind() == Kind.DOUBLE
                    ? createOverflowError()
                    : Errors.of("result is not a number");
        }
        return Node.of(result);
    }

    private long applyExactly(long left, long right) {
        try {
            return switch (this) {
                case ADD -> Math.addExact(left, right);
                case MULTIPLY -> Math.multiplyExact(left, right);
                case POWER -> Math.powExact(left, Math.toIntExact(right));
            };
        } catch (ArithmeticException _) {
            throw createOverflowError();
        }
    }

    private Node applyWidely(BigInteger left, BigInteger right) {
        // Beyond 64, only the powers of -1, 0 and 1 fit, and those depend on the exponent's parity.
        BigInteger result =
                switch (this) {
                    case ADD -> left.add(right);
                    case MULTIPLY -> left.multiply(right);
                    case POWER -> {
                        if (right.signum() < 0) {
                            throw createOverflowError();
                        }
                        yield left.pow(
                                right.bitLength() <= 6
                                        ? right.intValue()
                                        : Long.SIZE + (right.intValue() & 1));
                    }
                };
        if (result.bitLength() < Long.SIZE) {
            return Node.of(result.longValue());
        }
        if (result.signum() < 0 || result.bitLength() > Long.SIZE) {
            throw createOverflowError();
        }
        return Node.ofUnsigned(result.longValue());
    }

    private static BigInteger toBigInteger(JsonValue integer) {
        BigInteger bits = BigInteger.valueOf(integer.getLong());
        return integer.getKind() == Kind.UNSIGNED
                ? bits.add(BigInteger.ONE.shiftLeft(Long.SIZE))
                : bits;
    }

    private static CommandException createOverflowError() {
        return Errors.of("numeric overflow");
    }
}
