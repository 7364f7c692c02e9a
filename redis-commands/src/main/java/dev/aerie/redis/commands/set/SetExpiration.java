package dev.aerie.redis.commands.set;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import org.jspecify.annotations.Nullable;

/**
 * Lazy expiration of set members. Where Redis first deletes all expired members of a set, a large
 * set here loses only those that the command meets, so that the command stays O(1).
 */
final class SetExpiration {
    private static final int MAX_SWEPT_MEMBERS = 1_024;

    private SetExpiration() {}

    /** Deletes the expired members among the arguments from index {@code first} to {@code end}. */
    static void removeExpiredBeforeAdding(SetValue set, Args args, int first, int end) {
        if (set.hasMemberDeadlines() && !trySweep(set)) {
            for (int i = first; i < end; i++) {
                set.removeIfExpired(args.arg(i));
            }
        }
    }

    private static boolean trySweep(SetValue set) {
        boolean isSmall = set.size() <= MAX_SWEPT_MEMBERS;
        if (isSmall) {
            set.removeExpired();
        }
        return isSmall;
    }

    /** Returns whether {@code member} is in the set, and deletes it if it has expired. */
    static boolean containsOrExpire(SetValue set, Bytes member) {
        boolean contains = set.contains(member);
        if (!contains) {
            set.removeIfExpired(member);
        }
        return contains;
    }

    /**
     * Returns a random member, or null if there is none. It deletes the expired ones that it draws.
     */
    static @Nullable Bytes drawMember(SetValue set) {
        while (true) {
            boolean mayDrawExpired = set.hasMemberDeadlines() && !trySweep(set);
            var randomMembers = set.draws();
            if (!randomMembers.next()) {
                return null;
            }
            Bytes member = randomMembers.member();
            if (!mayDrawExpired || !set.removeIfExpired(member)) {
                return member;
            }
        }
    }

    /** Returns how many members a cursor yields. */
    static long countLiveMembers(SetValue set) {
        if (!set.hasMemberDeadlines()) {
            return set.size();
        }
        long count = 0;
        for (var members = set.members(); members.next(); ) {
            count++;
        }
        return count;
    }
}
