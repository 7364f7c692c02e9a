package dev.aerie.modules.search.syntax;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads a range of a command's arguments in order. The {@code option} parameters name the option in
 * error messages. Returned bytes are copies.
 */
public final class ArgumentCursor {
    public static final String MISSING = "Expected an argument, but none provided";
    public static final String NOT_CONVERTIBLE = "Could not convert argument to expected type";
    public static final String OUT_OF_RANGE = "Value is outside acceptable bounds";

    private final Args args;
    private final int start;
    private final int end;
    private int position;

    /** Starts at the argument at index {@code start}. */
    public ArgumentCursor(Args args, int start) {
        this(args, start, args.count());
    }

    private ArgumentCursor(Args args, int start, int end) {
        this.args = args;
        this.start = start;
        this.end = end;
        position = start;
    }

    public static CommandException createError(String option, String cause) {
        return SearchError.PARSE_ARGS.create("Bad arguments for " + option + ": " + cause);
    }

    public boolean hasNext() {
        return position < end;
    }

    public int getRemainingCount() {
        return end - position;
    }

    /** Returns whether the next argument is the upper-case {@code keyword}, ignoring case. */
    public boolean isNext(String keyword) {
        return hasNext() && args.is(position, keyword);
    }

    /** As {@link #isNext}, for the argument after the next. */
    public boolean isAfterNext(String keyword) {
        return position + 1 < end && args.is(position + 1, keyword);
    }

    /** As {@link #isNext}, and consumes the argument if so. */
    public boolean accept(String keyword) {
        boolean isMatch = isNext(keyword);
        if (isMatch) {
            position++;
        }
        return isMatch;
    }

    /** Returns a view of the next argument without consuming it, or empty bytes at the end. */
    public Bytes peek() {
        return hasNext() ? args.arg(position) : Bytes.EMPTY;
    }

    public Bytes nextBytes(String option) {
        return nextView(option).copy();
    }

    public String nextString(String option) {
        return nextView(option).toString();
    }

    public long nextLong(String option, long min, long max) {
        Bytes text = nextView(option);
        long number = Longs.parse(text);
        if (!Longs.isValid(text, number)) {
            throw createError(option, NOT_CONVERTIBLE);
        }
        if (number < min || number > max) {
            throw createError(option, OUT_OF_RANGE);
        }
        return number;
    }

    /** Reads an integer in {@code [min, max]}, or throws {@code error} with {@code message}. */
    public long nextLong(long min, long max, SearchError error, String message) {
        Bytes text = peek();
        long number = Longs.parse(text);
        if (!Longs.isValid(text, number) || number < min || number > max) {
            throw error.create(message);
        }
        position++;
        return number;
    }

    public double nextDouble(String option) {
        double number = Doubles.parse(nextView(option));
        if (Double.isNaN(number)) {
            throw createError(option, NOT_CONVERTIBLE);
        }
        return number;
    }

    /** Consumes a count and that many arguments, and returns a cursor over those. */
    public ArgumentCursor nextCounted(String option) {
        return nextSlice(option, nextLong(option, 0, Long.MAX_VALUE));
    }

    /** Consumes {@code count} arguments, and returns a cursor over them. */
    public ArgumentCursor nextSlice(String option, long count) {
        if (count > getRemainingCount()) {
            throw createError(option, MISSING);
        }
        int from = position;
        position += (int) count;
        return new ArgumentCursor(args, from, position);
    }

    /** Returns copies of the remaining arguments, without consuming them. */
    public List<Bytes> copyRemaining() {
        return IntStream.range(position, end).mapToObj(i -> args.arg(i).copy()).toList();
    }

    /** Returns the error for a next argument that {@code clause} does not accept. */
    public CommandException createUnknownArgumentError(String clause) {
        return SearchError.ARG_UNRECOGNIZED.create(
                "Unknown argument `%.128s` at position %d for %s"
                        .formatted(peek().toLatin1(), position - start, clause));
    }

    private Bytes nextView(String option) {
        if (!hasNext()) {
            throw createError(option, MISSING);
        }
        return args.arg(position++);
    }
}
