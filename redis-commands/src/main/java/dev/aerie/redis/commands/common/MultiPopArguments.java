package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;

/**
 * Parses the arguments of LMPOP, ZMPOP, BLMPOP and BZMPOP: {@code numkeys key... end [COUNT n]}.
 */
public final class MultiPopArguments {
    private MultiPopArguments() {}

    /** Parses {@code numkeys} at {@code index}, and checks that an argument follows the keys. */
    public static int parseKeyCount(Args args, int index) {
        long keys = args.asLong(index, 1, Long.MAX_VALUE, "numkeys should be greater than 0");
        if (keys >= args.count() - index - 1) {
            throw Errors.syntax();
        }
        return (int) keys;
    }

    /** Parses the optional, final {@code COUNT n} at {@code index}. The default is 1. */
    public static long parseCount(Args args, int index) {
        boolean hasCount = index + 1 < args.count() && args.is(index, "COUNT");
        long count = hasCount ? parsePositiveCount(args, index + 1) : 1;
        if (args.count() > (hasCount ? index + 2 : index)) {
            throw Errors.syntax();
        }
        return count;
    }

    /** Parses the operand of COUNT at {@code index}, for these commands and the move commands. */
    public static long parsePositiveCount(Args args, int index) {
        return args.asLong(index, 1, Long.MAX_VALUE, "count should be greater than 0");
    }
}
