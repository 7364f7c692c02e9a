package dev.aerie.bench.data;

import java.util.SplittableRandom;

/** Generates the keys, members and values of all workloads. */
public final class DataStrings {
    private static final int VALUE_VARIANTS = 4096;
    private static final int MAX_VALUE_BYTES = 1 << 20;

    /** Random letters, so that RDB compression does not shrink the values. */
    private static final String RANDOM_TEXT =
            generateRandomLetters(MAX_VALUE_BYTES + VALUE_VARIANTS);

    private DataStrings() {}

    /** Returns the 16-byte key for {@code index}. */
    public static String formatKey(int index) {
        return formatZeroPadded("key:000000000000", index);
    }

    /** Returns the 16-byte hash field or member for {@code index}. */
    public static String formatMember(int index) {
        return formatZeroPadded("item:00000000000", index);
    }

    public static String generateValue(int index, int sizeBytes) {
        int start = index % VALUE_VARIANTS;
        return RANDOM_TEXT.substring(start, start + sizeBytes);
    }

    private static String formatZeroPadded(String template, int index) {
        String digits = Integer.toString(index);
        return template.substring(0, template.length() - digits.length()) + digits;
    }

    private static String generateRandomLetters(int count) {
        return new String(new SplittableRandom(1).ints(count, 'a', 'z' + 1).toArray(), 0, count);
    }
}
