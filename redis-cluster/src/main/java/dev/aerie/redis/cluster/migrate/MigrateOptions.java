package dev.aerie.redis.cluster.migrate;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * MIGRATE's arguments after its timeout.
 *
 * @param credentials what follows AUTH on the target: nothing, a password, or a user and a password
 * @param keysFrom the index of the first key
 * @param keysTo the index after the last key
 */
record MigrateOptions(
        boolean copies, boolean replaces, List<Bytes> credentials, int keysFrom, int keysTo) {
    private static final int KEY = 3;
    private static final int FIRST_OPTION = 6;
    private static final Set<KeyFlag> MOVES =
            Collections.unmodifiableSet(EnumSet.of(KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.DELETE));

    /** Skips invalid options, since a rejected command is logged too. */
    private static void findCredentials(Args args, IntConsumer redactor) {
        for (int i = FIRST_OPTION; i < args.count() && !args.is(i, "KEYS"); i++) {
            if (args.is(i, "AUTH") || args.is(i, "AUTH2")) {
                int last = Math.min(i + (args.is(i, "AUTH") ? 1 : 2), args.count() - 1);
                IntStream.rangeClosed(i + 1, last).forEach(redactor);
                i = last;
            }
        }
    }

    /** Parses {@code args}, after passing {@code redactor} the index of each credential. */
    static MigrateOptions of(Args args, IntConsumer redactor) {
        findCredentials(args, redactor);
        boolean copies = false;
        boolean replaces = false;
        List<Bytes> credentials = List.of();
        for (int i = FIRST_OPTION; i < args.count(); i++) {
            if (args.is(i, "COPY")) {
                copies = true;
            } else if (args.is(i, "REPLACE")) {
                replaces = true;
            } else if (args.is(i, "AUTH") || args.is(i, "AUTH2")) {
                int last = i + (args.is(i, "AUTH") ? 1 : 2);

                if (last >= args.count()) {
                    throw Errors.syntax();
                }
                credentials = IntStream.rangeClosed(i + 1, last).mapToObj(args::arg).toList();
                i = last;
            } else if (!args.is(i, "KEYS")) {
                throw Errors.syntax();
            } else if (args.arg(KEY).isEmpty()) {
                return new MigrateOptions(copies, replaces, credentials, i + 1, args.count());
            } else {
                throw Errors.of(
                        "When using MIGRATE KEYS option, the key argument must be set to the empty string");
            }
        }
        return new MigrateOptions(copies, replaces, credentials, KEY, KEY + 1);
    }

    static boolean findKeys(Args args, KeyFinder.Found found) {
        try {
            MigrateOptions options = of(args, _ -> {});
            IntStream.range(options.keysFrom, options.keysTo)
                    .forEach(index -> found.key(index, MOVES));
            return true;
        } catch (CommandException _) {
            return false;
        }
    }
}
