package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.ArrayValue;

/** Parses the arguments of array commands. An index is an unsigned 64-bit number. */
final class ArrayArguments {
    private ArrayArguments() {}

    static long parseIndex(Args args, int position) {
        long index = parseUnsigned(args.arg(position));
        if (index == ArrayValue.MAX_INDEX + 1) {
            throw createInvalidIndexError();
        }
        return index;
    }

    /** Rejects the call unless every {@code step}th argument after the key is an index. */
    static void checkIndexes(Args args, int step) {
        for (int position = 2; position < args.count(); position += step) {
            parseIndex(args, position);
        }
    }

    /** Rejects the call unless the arguments after the key form pairs. */
    static void checkPairs(Call call) {
        if (call.count() % 2 != 0) {
            throw Errors.wrongArity(call.command());
        }
    }

    /** Accepts leading white space, zeros and a plus sign, as Redis does for an index. */
    static long parseUnsigned(Bytes text) {
        long number = Longs.parse(text);
        if (number >= 0) {
            return number;
        }
        String digits = text.toLatin1().replaceFirst("^\\s*+(-(?=0++\\z))?", "");
        try {
            return Long.parseUnsignedLong(digits);
        } catch (NumberFormatException _) {
            throw createInvalidIndexError();
        }
    }

    static long parseLimit(Args args, int position) {
        long limit = args.asLong(position);
        if (limit <= 0) {
            throw Errors.of("LIMIT must be positive");
        }
        return limit;
    }

    static long getLower(long index, long otherIndex) {
        return Long.compareUnsigned(index, otherIndex) <= 0 ? index : otherIndex;
    }

    static long getHigher(long index, long otherIndex) {
        return Long.compareUnsigned(index, otherIndex) <= 0 ? otherIndex : index;
    }

    private static CommandException createInvalidIndexError() {
        return Errors.of("invalid array index");
    }
}
