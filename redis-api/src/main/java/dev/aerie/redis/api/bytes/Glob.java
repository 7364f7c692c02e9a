package dev.aerie.redis.api.bytes;

/**
 * Redis's glob patterns: {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and {@code \} to escape.
 *
 * <p>After a mismatch only the latest star takes one more byte, since it can absorb whatever an
 * earlier star could. So the time is at most the product of the two lengths.
 */
public final class Glob {
    private static final int MISMATCH = -1;

    private Glob() {}

    public static boolean matches(Bytes pattern, Bytes text) {
        return matches(pattern, text, false, false);
    }

    /** Returns whether {@code pattern} matches every text that starts with {@code prefix}. */
    public static boolean matchesAllWithPrefix(Bytes pattern, Bytes prefix) {
        return isEverything(pattern)
                || (!prefix.isEmpty() && matches(pattern, prefix, false, true));
    }

    public static boolean matchesIgnoringCase(Bytes pattern, Bytes text) {
        return matches(pattern, text, true, false);
    }

    /**
     * Returns whether {@code pattern} is {@code *}, which in KEYS and SCAN also matches the empty
     * key.
     */
    public static boolean isEverything(Bytes pattern) {
        return pattern.length() == 1 && pattern.byteAt(0) == '*';
    }

    private static boolean matches(
            Bytes pattern, Bytes text, boolean ignoreCase, boolean needsFinalStar) {
        if (text.isEmpty()) {
            return pattern.isEmpty(); // as in Redis, where even "*" does not match the empty string
        }
        int position = 0;
        int afterStar = MISMATCH;
        int starEnd = 0;
        for (int at = 0; at < text.length(); ) {
            if (position < pattern.length() && pattern.byteAt(position) == '*') {
                afterStar = ++position;
                starEnd = at;
                if (position == pattern.length()) {
                    return true;
                }
                continue;
            }
            position =
                    matchOne(
                            pattern, position, foldCase(text.byteAt(at++), ignoreCase), ignoreCase);
            if (position == MISMATCH) {
                if (afterStar == MISMATCH) {
                    return false;
                }
                position = afterStar;
                at = ++starEnd;
            }
        }
        if (needsFinalStar && position == pattern.length()) {
            return false;
        }
        while (position < pattern.length() && pattern.byteAt(position) == '*') {
            position++;
        }
        return position == pattern.length();
    }

    /** The position after the pattern's next element, if that element accepts the byte. */
    private static int matchOne(Bytes pattern, int position, int actual, boolean ignoreCase) {
        if (position == pattern.length()) {
            return MISMATCH;
        }
        byte symbol = pattern.byteAt(position++);
        if (symbol == '?') {
            return position;
        }
        if (symbol == '[') {
            return matchClass(pattern, position, actual, ignoreCase);
        }
        if (symbol == '\\' && position < pattern.length()) {
            symbol = pattern.byteAt(position++);
        }
        return foldCase(symbol, ignoreCase) == actual ? position : MISMATCH;
    }

    private static int matchClass(Bytes pattern, int position, int actual, boolean ignoreCase) {
        int end = pattern.length();
        boolean negated = position < end && pattern.byteAt(position) == '^';
        boolean found = false;
        int at = negated ? position + 1 : position;
        while (at < end && pattern.byteAt(at) != ']') {
            int low = foldCase(pattern.byteAt(at++), ignoreCase);
            int high = low;
            if (low == '\\' && at < end) {
                low = high = foldCase(pattern.byteAt(at++), ignoreCase);
            } else if (at + 1 < end && pattern.byteAt(at) == '-') {
                high = foldCase(pattern.byteAt(at + 1), ignoreCase);
                at += 2;
            }
            found |= actual >= Math.min(low, high) && actual <= Math.max(low, high);
        }
        return found == negated ? MISMATCH : Math.min(at + 1, end);
    }

    private static int foldCase(byte value, boolean ignoreCase) {
        return ignoreCase && value >= 'A' && value <= 'Z' ? value + ('a' - 'A') : value & 0xff;
    }
}
