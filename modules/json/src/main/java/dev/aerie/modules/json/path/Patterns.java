package dev.aerie.modules.json.path;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Compiles and caches the regular expressions of one evaluation. RE2 matches in linear time. */
final class Patterns {
    /** The limit of a pattern's length, with each counted repetition written out. */
    static final int MAX_EXPANDED_LENGTH = 4000;

    private static final int MAX_GROUP_DEPTH = 64;
    private static final int MAX_CACHED = 64;
    private static final int COMPILATION_STEPS_PER_SYMBOL = 64;
    private static final int SYMBOLS_PER_MATCHING_STEP = 8;

    /** {@code pattern} is null if it is invalid, and then matches nothing. */
    private record Compiled(@Nullable Pattern pattern, long expandedLength) {}

    private final LongConsumer stepCounter;
    private final Map<Bytes, Compiled> cache = new HashMap<>();

    Patterns(LongConsumer stepCounter) {
        this.stepCounter = stepCounter;
    }

    boolean matches(Bytes regex, Bytes subject, boolean isAnchored) {
        Compiled compiled = cache.get(regex);
        if (compiled == null) {
            compiled = compile(regex);
            if (cache.size() < MAX_CACHED) {
                cache.put(regex, compiled);
            }
        }
        if (compiled.pattern == null) {
            return false;
        }
        stepCounter.accept(
                subject.length()
                        * Math.ceilDiv(compiled.expandedLength, SYMBOLS_PER_MATCHING_STEP));
        var matcher = compiled.pattern.matcher(subject.toString());
        return isAnchored ? matcher.matches() : matcher.find();
    }

    private Compiled compile(Bytes regex) {
        long expandedLength = measureExpansion(regex);
        stepCounter.accept(expandedLength * COMPILATION_STEPS_PER_SYMBOL);
        try {
            return new Compiled(Pattern.compile(regex.toString()), expandedLength);
        } catch (PatternSyntaxException _) {
            return new Compiled(null, expandedLength);
        }
    }

    /**
     * Returns a bound of the compiled size, which RE2/J does not limit: nested repetitions
     * multiply.
     */
    private static long measureExpansion(Bytes regex) {
        var groupStarts = new ArrayDeque<Long>();
        long length = 0;
        long atomLength = 0;
        for (int i = 0; i < regex.length(); i++) {
            int symbol = regex.byteAt(i);
            int end = findTokenEnd(regex, i);
            length += end - i;
            if (symbol == '(') {
                groupStarts.push(length - 1);
            } else if (symbol == ')' && !groupStarts.isEmpty()) {
                atomLength = length - groupStarts.pop();
            } else if (symbol == '{' && end > i + 1) {
                long count = parseMaxCount(regex.slice(i, end));
                length += atomLength * Math.max(count - 1, 0);
                atomLength *= Math.max(count, 1);
            } else if ("*+?".indexOf(symbol) < 0) {
                atomLength = 1;
            }
            if (length > MAX_EXPANDED_LENGTH || groupStarts.size() > MAX_GROUP_DEPTH) {
                throw Errors.of(
                        "JSONPath is too complex: a regular expression expands to more than %d characters or nests deeper than %d"
                                .formatted(MAX_EXPANDED_LENGTH, MAX_GROUP_DEPTH));
            }
            i = end - 1;
        }
        return length;
    }

    /**
     * Returns the end of the escape, quotation, character class or repetition count at {@code
     * start}.
     */
    private static int findTokenEnd(Bytes regex, int start) {
        int end = start + 1;
        switch (regex.byteAt(start)) {
            case '\\' -> end = hasTextAt(regex, end, "Q") ? findEnd(regex, end, "\\E") : end + 1;
            case '[' -> {
                end += hasTextAt(regex, end, "^") ? 1 : 0;
                end += hasTextAt(regex, end, "]") ? 1 : 0;
                while (end < regex.length() && regex.byteAt(end) != ']') {
                    int namedEnd =
                            hasTextAt(regex, end, "[:")
                                    ? findEnd(regex, end, ":]")
                                    : Integer.MAX_VALUE;
                    end =
                            namedEnd <= regex.length()
                                    ? namedEnd
                                    : end + (regex.byteAt(end) == '\\' ? 2 : 1);
                    end = end - start > MAX_EXPANDED_LENGTH ? regex.length() : end;
                }
                end++;
            }
            case '{' -> {
                while (end < regex.length() && "0123456789,".indexOf(regex.byteAt(end)) >= 0) {
                    end++;
                }
                end = hasTextAt(regex, end, "}") ? end + 1 : start + 1;
            }
            default -> {}
        }
        return Math.min(end, regex.length());
    }

    /** Returns the offset after the next {@code terminator}, or one past the end. */
    private static int findEnd(Bytes regex, int from, String terminator) {
        int limit = Math.min(regex.length(), from + MAX_EXPANDED_LENGTH);
        for (int i = from; i < limit; i++) {
            if (hasTextAt(regex, i, terminator)) {
                return i + terminator.length();
            }
        }
        return regex.length() + 1;
    }

    private static boolean hasTextAt(Bytes regex, int offset, String text) {
        boolean isEqual = offset + text.length() <= regex.length();
        for (int i = 0; isEqual && i < text.length(); i++) {
            isEqual = regex.byteAt(offset + i) == text.charAt(i);
        }
        return isEqual;
    }

    private static long parseMaxCount(Bytes repetition) {
        long max = 0;
        long count = 0;
        for (int i = 0; i < repetition.length(); i++) {
            int digit = Character.digit(repetition.byteAt(i), 10);
            count = digit < 0 ? 0 : Math.min(count * 10 + digit, Integer.MAX_VALUE);
            max = Math.max(max, count);
        }
        return max;
    }
}
