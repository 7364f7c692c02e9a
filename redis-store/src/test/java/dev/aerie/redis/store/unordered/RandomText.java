package dev.aerie.redis.store.unordered;

import java.util.random.RandomGenerator;

/** Members and values for the model tests, in every width that a form stores differently. */
public final class RandomText {
    private static final long[] SCALES = {1, -1, 1 << 14, -(1L << 30), 1L << 45};

    private RandomText() {}

    public static String integer(RandomGenerator random, int range) {
        int number = random.nextInt(range);
        return Long.toString(number * SCALES[number % 23 % SCALES.length]);
    }

    /** An integer or a text. One in {@code longOneIn} of the possible results is long. */
    public static String any(RandomGenerator random, int range, int longOneIn) {
        int number = random.nextInt(range);
        if (number % longOneIn == longOneIn - 1) {
            return "x".repeat(55 + number % 220) + number;
        }
        return number == 0 ? "" : number % 3 == 0 ? integer(random, range) : "text" + number;
    }
}
