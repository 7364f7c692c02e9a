package dev.aerie.modules.timeseries.index;

import dev.aerie.modules.timeseries.syntax.SeriesErrors;
import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One expression of FILTER.
 *
 * @param values the accepted values of the label, or null if it may have any
 * @param isNegated whether the matcher selects the series that do not have such a label
 */
public record LabelMatcher(Bytes name, @Nullable Set<Bytes> values, boolean isNegated) {
    /** Parses the arguments from index {@code from} up to {@code to}, as views of them. */
    public static List<LabelMatcher> parseAll(Args args, int from, int to) {
        List<LabelMatcher> matchers =
                IntStream.range(from, to).mapToObj(index -> parse(args.arg(index))).toList();
        if (matchers.stream().noneMatch(LabelMatcher::selectsValues)) {
            throw SeriesErrors.create("please provide at least one matcher");
        }
        return matchers;
    }

    /**
     * Parses {@code name=value}, {@code name=(value,...)}, {@code name=}, or one with {@code !=}.
     */
    static LabelMatcher parse(Bytes text) {
        int equalsIndex = text.indexOf('=', 0);
        boolean isInequality = equalsIndex > 0 && text.byteAt(equalsIndex - 1) == '!';
        int nameLength = isInequality ? equalsIndex - 1 : equalsIndex;
        if (nameLength <= 0) {
            throw createSyntaxError();
        }
        Bytes name = text.slice(0, nameLength);
        Bytes operand = text.slice(equalsIndex + 1, text.length());
        if (operand.isEmpty()) {
            return new LabelMatcher(name, null, !isInequality);
        }
        return new LabelMatcher(
                name,
                operand.byteAt(0) == '(' ? parseList(operand) : Set.of(operand),
                isInequality);
    }

    private static Set<Bytes> parseList(Bytes list) {
        int listEnd = list.length() - 1;
        if (list.byteAt(listEnd) != ')') {
            throw createSyntaxError();
        }
        var values = new HashSet<Bytes>();
        for (int start = 1, end; listEnd > 1 && start <= listEnd; start = end + 1) {
            int comma = list.indexOf(',', start);
            end = comma < 0 ? listEnd : comma;
            if (end == start) {
                throw createSyntaxError();
            }
            values.add(list.slice(start, end));
        }
        return values;
    }

    private static CommandException createSyntaxError() {
        return SeriesErrors.create("failed parsing labels");
    }

    /** Returns whether the matching series can be listed from the index. */
    boolean selectsValues() {
        return values != null && !isNegated;
    }
}
