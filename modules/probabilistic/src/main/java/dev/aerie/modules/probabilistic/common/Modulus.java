package dev.aerie.modules.probabilistic.common;

/**
 * Reduces unsigned numbers by multiplying with a reciprocal, which takes a third of a division's
 * time.
 */
public final class Modulus {
    private long divisor;
    private long reciprocal;

    /** Sets the divisor, which must be from 1 to 2^62. */
    public void set(long newDivisor) {
        if (newDivisor != divisor) {
            divisor = newDivisor;
            reciprocal = Long.divideUnsigned(-1L, newDivisor);
        }
    }

    public long reduce(long number) {
        // The estimated quotient is exact, or one too low.
        long excess = number - (Math.unsignedMultiplyHigh(number, reciprocal) + 1) * divisor;
        return excess + (divisor & (excess >> (Long.SIZE - 1)));
    }
}
