package dev.aerie.redis.commands.sort;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.commands.common.IndexRange;
import dev.aerie.redis.commands.common.KeyFlags;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of one SORT. They may come in any order, and a repeated one overrides. */
final class SortOptions {
    private final List<KeyPattern> getPatterns = new ArrayList<>();
    private boolean descending;
    private boolean alpha;
    private boolean skipsSorting;
    private long offset;
    private long count = -1;
    private @Nullable KeyPattern byPattern;
    private @Nullable Bytes destination;

    SortOptions(Call call, Db db, boolean mayStore) {
        for (int i = 2; i < call.count(); i++) {
            int remainingCount = call.count() - i - 1;
            if (call.is(i, "ASC") || call.is(i, "DESC")) {
                descending = call.is(i, "DESC");
            } else if (call.is(i, "ALPHA")) {
                alpha = true;
            } else if (call.is(i, "LIMIT") && remainingCount >= 2) {
                offset = call.asLong(++i);
                count = call.asLong(++i);
            } else if (call.is(i, "STORE") && remainingCount >= 1 && mayStore) {
                destination = call.arg(++i);
            } else if (call.is(i, "BY") && remainingCount >= 1) {
                applyByPattern(new KeyPattern(call.arg(++i)), call, db);
            } else if (call.is(i, "GET") && remainingCount >= 1) {
                getPatterns.add(new KeyPattern(call.arg(++i)));
                checkPatternAccess(getPatterns.getLast(), call, db, "GET");
            } else {
                throw Errors.syntax();
            }
        }
        if (getPatterns.isEmpty()) {
            getPatterns.add(new KeyPattern(Bytes.of(KeyPattern.SELF)));
        }
    }

    /** Must parse the options exactly as the constructor does, or ACL would check the wrong key. */
    static boolean findKeys(Args args, KeyFinder.Found found) {
        found.key(1, KeyFlags.READS);
        int destination = 0;
        for (int i = 2; i < args.count() - 1; i++) {
            if (args.is(i, "STORE")) {
                destination = ++i;
            } else if (args.is(i, "LIMIT")) {
                i += 2;
            } else if (args.is(i, "BY") || args.is(i, "GET")) {
                i++;
            }
        }
        if (destination != 0) {
            found.key(destination, KeyFlags.OVERWRITES);
        }
        return true;
    }

    private void applyByPattern(KeyPattern pattern, Call call, Db db) {
        if (pattern.hasWildcard()) {
            checkPatternAccess(pattern, call, db, "BY");
            byPattern = pattern;
        } else {
            skipsSorting = true;
        }
    }

    /**
     * Patterns access keys that are not arguments, which ACL and cluster routing have not checked.
     */
    private static void checkPatternAccess(KeyPattern pattern, Call call, Db db, String option) {
        if (!pattern.staysInSlotOf(call.arg(1), db)) {
            if (db.isClustered()) {
                throw Errors.of(
                        option
                                + " option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.");
            }
            call.countClusterIncompatibility();
        }
        if (!call.mayReadAnyKey()) {
            throw Errors.of(option + " option of SORT denied due to insufficient ACL permissions.");
        }
    }

    /** The GET patterns, or {@code #} alone if there are none. */
    List<KeyPattern> getPatterns() {
        return getPatterns;
    }

    boolean descending() {
        return descending;
    }

    boolean alpha() {
        return alpha;
    }

    /** Whether a BY pattern without {@code *} disables sorting. */
    boolean skipsSorting() {
        return skipsSorting;
    }

    @Nullable KeyPattern byPattern() {
        return byPattern;
    }

    @Nullable Bytes destination() {
        return destination;
    }

    /** Returns the range that LIMIT selects from {@code size} elements. */
    IndexRange getLimitRange(long size) {
        long first = Math.clamp(offset, 0, size);
        return new IndexRange(first, count < 0 ? size - first : Math.min(count, size - first));
    }
}
