package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.type.BlockCodec.Loader;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Builds resumable loaders from steps. */
public final class Loaders {
    private Loaders() {}

    /** Rejects the input, naming {@code field}, unless {@code isValid}. */
    public static void check(boolean isValid, String field) {
        if (!isValid) {
            throw new IllegalArgumentException("Invalid " + field);
        }
    }

    /** Returns {@code value}, or rejects the input if it lies outside {@code [min, max]}. */
    public static long checkRange(long value, long min, long max, String field) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(
                    "Invalid %s: expected %d to %d, got %d".formatted(field, min, max, value));
        }
        return value;
    }

    /**
     * Returns a loader that waits for {@code fieldCount} fields. {@code reader} reads them, and
     * returns the loader of what follows.
     */
    public static Loader afterFields(
            int fieldCount, BiFunction<RdbFieldInput, MutableBlocks, Loader> reader) {
        return new Loader() {
            private @Nullable Loader remainder;

            @Override
            public boolean loadSlice(RdbFieldInput in, MutableBlocks blocks) {
                if (remainder == null) {
                    if (!in.request(fieldCount)) {
                        return false;
                    }
                    remainder = reader.apply(in, blocks);
                }
                return remainder.loadSlice(in, blocks);
            }
        };
    }

    /** Returns a step that waits for {@code fieldCount} fields, which {@code reader} reads. */
    public static Loader ofFields(int fieldCount, BiConsumer<RdbFieldInput, MutableBlocks> reader) {
        return (in, blocks) -> {
            if (!in.request(fieldCount)) {
                return false;
            }
            reader.accept(in, blocks);
            return true;
        };
    }

    public static Loader concat(Loader... steps) {
        return concat(steps.length, index -> steps[index]);
    }

    /** Runs {@code count} steps in order, and creates each when the previous one has finished. */
    public static Loader concat(int count, IntFunction<Loader> stepFactory) {
        return new Loader() {
            private int index;
            private @Nullable Loader step;

            @Override
            public boolean loadSlice(RdbFieldInput in, MutableBlocks blocks) {
                for (; index < count; index++, step = null) {
                    if (step == null) {
                        step = stepFactory.apply(index);
                    }
                    if (!step.loadSlice(in, blocks)) {
                        return false;
                    }
                }
                return true;
            }
        };
    }
}
