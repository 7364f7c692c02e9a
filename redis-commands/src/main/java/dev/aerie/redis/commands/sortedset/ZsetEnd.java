package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.value.SortedSetValue;

/** The low-score or high-score end of a sorted set, for the pop and move commands. */
enum ZsetEnd {
    MIN,
    MAX;

    private static final KeyEvent ZPOPMIN = KeyEvent.sortedSet("zpopmin");
    private static final KeyEvent ZPOPMAX = KeyEvent.sortedSet("zpopmax");

    static ZsetEnd parse(Args args, int index) {
        if (args.is(index, "MIN")) {
            return MIN;
        } else if (args.is(index, "MAX")) {
            return MAX;
        }
        throw Errors.syntax();
    }

    String getPopCommand() {
        return this == MIN ? "ZPOPMIN" : "ZPOPMAX";
    }

    /** Returns a cursor over the {@code count} members at this end, outermost first. */
    SortedSetValue.Cursor openCursor(SortedSetValue set, long count) {
        long size = set.size();
        return this == MIN ? set.ascending(0, count) : set.descending(size - count, size);
    }

    /** Removes the {@code count} members at this end, and publishes the pop event. */
    void removeMembers(SortedSetValue set, long count) {
        long from = this == MIN ? 0 : set.size() - count;
        set.removeRange(from, from + count);
        set.announce(this == MIN ? ZPOPMIN : ZPOPMAX);
    }
}
