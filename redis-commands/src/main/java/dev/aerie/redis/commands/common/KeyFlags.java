package dev.aerie.redis.commands.common;

import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.OW;
import static dev.aerie.redis.api.KeyFlag.RM;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;

import dev.aerie.redis.api.KeyFlag;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/**
 * The flag sets that a {@link dev.aerie.redis.api.KeyFinder} reports for a key whose access depends
 * on options.
 */
public final class KeyFlags {
    public static final Set<KeyFlag> READS = of(RO, ACCESS);
    public static final Set<KeyFlag> READS_AND_UPDATES = of(RW, ACCESS, UPDATE);
    public static final Set<KeyFlag> READS_AND_DELETES = of(RW, ACCESS, DELETE);
    public static final Set<KeyFlag> OVERWRITES = of(OW, UPDATE);
    public static final Set<KeyFlag> REMOVES = of(RM, DELETE);

    private KeyFlags() {}

    private static Set<KeyFlag> of(KeyFlag first, KeyFlag... rest) {
        return Collections.unmodifiableSet(EnumSet.of(first, rest));
    }
}
