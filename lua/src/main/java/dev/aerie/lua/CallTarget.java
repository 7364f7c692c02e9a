package dev.aerie.lua;

import org.jspecify.annotations.Nullable;

/**
 * The executable code of a function. Compiled code calls the overload for its argument count, so
 * that HotSpot profiles the receiver per call site, inlines it and eliminates the argument array.
 */
public interface CallTarget {
    /** The maximum argument count of {@link #callDirect}. */
    int MAX_DIRECT_ARGUMENTS = 4;

    /**
     * Returns results in the representation of {@link Values}. It must not modify {@code
     * arguments}.
     */
    @Nullable Object call(@Nullable Object function, @Nullable Object[] arguments);

    default @Nullable Object callDirect(@Nullable Object function) {
        return call(function, Values.NONE);
    }

    default @Nullable Object callDirect(@Nullable Object function, @Nullable Object a) {
        return call(function, Values.of(a));
    }

    default @Nullable Object callDirect(
            @Nullable Object function, @Nullable Object a, @Nullable Object b) {
        return call(function, Values.of(a, b));
    }

    default @Nullable Object callDirect(
            @Nullable Object function, @Nullable Object a, @Nullable Object b, @Nullable Object c) {
        return call(function, Values.of(a, b, c));
    }

    default @Nullable Object callDirect(
            @Nullable Object function,
            @Nullable Object a,
            @Nullable Object b,
            @Nullable Object c,
            @Nullable Object d) {
        return call(function, Values.of(a, b, c, d));
    }
}
