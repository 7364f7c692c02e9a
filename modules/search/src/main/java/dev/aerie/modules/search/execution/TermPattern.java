package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.TermDictionary;
import dev.aerie.modules.search.query.PatternKind;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tests terms against a pattern or a fuzzy word. Characters are code points of UTF-8. */
public final class TermPattern {
    private static final int ANY_CHARACTER = -1;
    private static final int ANY_STRING = -2;

    /** A term is matched without a pause. This is about 50 ms of backtracking. */
    private static final long MAX_EXTRA_STEPS = 10_000_000;

    private static final long STEPS_PER_BYTE = 4;

    private final Bytes text;
    private final @Nullable PatternKind kind;
    private final int maxDistance;

    /** The code points of a fuzzy word, or the bytes and wildcards of any other pattern. */
    private final int[] symbols;

    private final int[] distances;

    TermPattern(PatternKind kind, Bytes text) {
        this.text = text;
        this.kind = kind;
        maxDistance = 0;
        distances = new int[0];
        IntStream.Builder builder = IntStream.builder();
        if (kind == PatternKind.SUFFIX || kind == PatternKind.INFIX) {
            builder.add(ANY_STRING);
        }
        for (int i = 0; i < text.length(); i++) {
            int symbol = text.byteAt(i) & 0xff;
            if (kind == PatternKind.WILDCARD && symbol == '\\' && i + 1 < text.length()) {
                builder.add(text.byteAt(++i) & 0xff);
            } else {
                builder.add(
                        kind != PatternKind.WILDCARD
                                ? symbol
                                : symbol == '*'
                                        ? ANY_STRING
                                        : symbol == '?' ? ANY_CHARACTER : symbol);
            }
        }
        if (kind == PatternKind.PREFIX || kind == PatternKind.INFIX) {
            builder.add(ANY_STRING);
        }
        symbols = builder.build().toArray();
    }

    /**
     * Creates the pattern of the words within the Levenshtein distance {@code maxDistance} of
     * {@code word}.
     */
    public TermPattern(Bytes word, int maxDistance) {
        text = word;
        kind = null;
        this.maxDistance = maxDistance;
        symbols = word.toString().codePoints().toArray();
        distances = new int[symbols.length + 1];
    }

    /** Returns a scan of {@code dictionary} that has at least all matching terms. */
    public TermDictionary.Scan scanCandidates(TermDictionary dictionary) {
        if (kind == null) {
            return dictionary.scanAll();
        }
        var prefix = new BytesBuilder();
        for (int i = 0; i < symbols.length && symbols[i] >= 0; i++) {
            prefix.append((byte) symbols[i]);
        }
        return !prefix.isEmpty()
                ? dictionary.scanPrefix(prefix)
                : kind == PatternKind.WILDCARD ? dictionary.scanAll() : dictionary.scanInfix(text);
    }

    public boolean matches(Bytes term, WorkBudget budget) {
        return kind == null ? isWithinDistance(term, budget) : matchesWildcards(term, budget);
    }

    /** After a mismatch only the latest star takes one more character, as in a glob. */
    private boolean matchesWildcards(Bytes term, WorkBudget budget) {
        int position = 0;
        int afterStar = -1;
        int starEnd = 0;
        int offset = 0;
        long stepCount = 0;
        for (; offset < term.length(); stepCount++) {
            int symbol = position < symbols.length ? symbols[position] : Integer.MAX_VALUE;
            position++;
            if (symbol == ANY_STRING) {
                afterStar = position;
                starEnd = offset;
                offset = position == symbols.length ? term.length() : offset;
            } else if (symbol == ANY_CHARACTER) {
                offset = skipCharacter(term, offset);
            } else if (symbol == (term.byteAt(offset) & 0xff)) {
                offset++;
            } else if (afterStar < 0) {
                break;
            } else {
                if (stepCount > MAX_EXTRA_STEPS + STEPS_PER_BYTE * term.length()) {
                    throw SearchError.LIMIT_OVER.create(
                            "A pattern is too complex for a term of " + term.length() + " bytes");
                }
                position = afterStar;
                starEnd = skipCharacter(term, starEnd);
                offset = starEnd;
            }
        }
        budget.spend(2 + stepCount / 4);
        while (position < symbols.length && symbols[position] == ANY_STRING) {
            position++;
        }
        return offset == term.length() && position == symbols.length;
    }

    /**
     * Computes only the band of the Levenshtein matrix within {@code maxDistance} of its diagonal.
     */
    private boolean isWithinDistance(Bytes term, WorkBudget budget) {
        budget.spend(2);
        if (term.length() < symbols.length - maxDistance
                || term.length() > text.length() + 4 * maxDistance) {
            return false;
        }
        Arrays.setAll(distances, index -> index);
        int lowest = 0;
        int row = 0;
        for (int offset = 0, next; offset < term.length() && lowest <= maxDistance; offset = next) {
            next = skipCharacter(term, offset);
            int codePoint =
                    term.byteAt(offset) >= 0
                            ? term.byteAt(offset)
                            : term.slice(offset, next).toString().codePointAt(0);
            row++;
            int first = Math.max(row - maxDistance, 1);
            int last = Math.min(row + maxDistance, symbols.length);
            int diagonal = distances[first - 1];
            distances[first - 1] = row;
            lowest = row;
            for (int i = first; i <= last; i++) {
                int substitution = diagonal + (symbols[i - 1] == codePoint ? 0 : 1);
                diagonal = distances[i];
                distances[i] = Math.min(substitution, Math.min(diagonal, distances[i - 1]) + 1);
                lowest = Math.min(lowest, distances[i]);
            }
            budget.spend(1L + maxDistance);
        }
        return lowest <= maxDistance && distances[symbols.length] <= maxDistance;
    }

    private static int skipCharacter(Bytes term, int offset) {
        int next = offset + 1;
        while (term.byteAt(offset) < 0
                && next < term.length()
                && (term.byteAt(next) & 0xc0) == 0x80) {
            next++;
        }
        return next;
    }
}
