package dev.aerie.redis.commands.set;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Consumer;

/**
 * Union, intersection and difference of sets. Handles that these methods leave open are closed when
 * the command returns.
 */
final class SetOperations {
    static final long NO_LIMIT = Long.MAX_VALUE;

    /** Probing more sets than this for each member costs more than adding it to a scratch set. */
    private static final int MAX_PROBED_SETS = 4;

    private static final Comparator<SetValue> BY_SIZE = Comparator.comparingLong(SetValue::size);

    private SetOperations() {}

    static void computeUnion(Args args, Db db, SetValue result) {
        for (int i = 1; i < args.count(); i++) {
            try (var set = db.forRead(args.arg(i), Type.SET)) {
                addAll(set, result);
            }
        }
    }

    /**
     * Passes up to {@code limit} members of the intersection to {@code consumer}, and returns their
     * count. It iterates over the smallest set and probes the others by ascending size, since small
     * sets reject most members.
     */
    static long computeIntersection(SetValue[] sets, long limit, Consumer<Bytes> consumer) {
        Arrays.sort(sets, BY_SIZE);
        return filterFirstSet(sets, /* contained= */ true, limit, consumer);
    }

    /**
     * Passes up to {@code limit} members that only the first set contains to {@code consumer}, and
     * returns their count.
     */
    static long computeDifference(SetValue[] sets, long limit, Db db, Consumer<Bytes> consumer) {
        long lookupCount = sets[0].size() * (sets.length - 1) / 2; // a hit ends the search early
        if (lookupCount <= sumSizes(sets)) {
            return filterFirstSet(sets, /* contained= */ false, limit, consumer);
        }
        try (var others = db.scratch(Type.SET)) {
            for (int i = 1; i < sets.length; i++) {
                addAll(sets[i], others);
            }
            SetValue[] pair = {sets[0], others};
            return filterFirstSet(pair, /* contained= */ false, limit, consumer);
        }
    }

    /**
     * Returns the cardinality of the union, up to {@code limit}. The largest set counts in full and
     * is never iterated. A member of another set counts if no larger set contains it.
     */
    static long countUnion(SetValue[] sets, long limit, Db db) {
        Arrays.sort(sets, BY_SIZE.reversed());
        long count = SetExpiration.countLiveMembers(sets[0]);
        // With many sets, only the largest is probed and the rest are deduplicated in a scratch
        // set.
        boolean probesAll = sets.length - 1 <= MAX_PROBED_SETS;

        try (var seen = probesAll ? null : db.scratch(Type.SET)) {
            for (int i = 1; i < sets.length; i++) {
                for (var members = sets[i].filterMembers(sets[0], /* contained= */ false);
                        count < limit && members.next(); ) {
                    Bytes member = members.member();
                    boolean isNew = seen == null ? !anyContains(sets, i, member) : seen.add(member);
                    count += isNew ? 1 : 0;
                }
            }
        }
        return Math.min(count, limit);
    }

    /** Whether any of the sets from index 1 up to {@code endIndex} contains {@code member}. */
    private static boolean anyContains(SetValue[] sets, int endIndex, Bytes member) {
        for (int i = 1; i < endIndex; i++) {
            if (sets[i].contains(member)) {
                return true;
            }
        }
        return false;
    }

    private static long sumSizes(SetValue[] sets) {
        long sum = 0;
        for (SetValue set : sets) {
            sum += set.size();
        }
        return sum;
    }

    /** Opens every key first, so that a wrong type is rejected even after an empty set. */
    static SetValue[] openSets(Args args, int from, int to, Db db) {
        var sets = new SetValue[to - from];
        Arrays.setAll(sets, i -> db.forRead(args.arg(from + i), Type.SET));
        return sets;
    }

    private static long filterFirstSet(
            SetValue[] sets, boolean contained, long limit, Consumer<Bytes> consumer) {
        long count = 0;
        var members =
                sets.length > 1 ? sets[0].filterMembers(sets[1], contained) : sets[0].members();
        while (count < limit && members.next()) {
            Bytes member = members.member();
            if (matchesLaterSets(contained, sets, member)) {
                consumer.accept(member);
                count++;
            }
        }
        return count;
    }

    private static boolean matchesLaterSets(boolean contained, SetValue[] sets, Bytes member) {
        for (int i = 2; i < sets.length; i++) {
            if (sets[i].contains(member) != contained) {
                return false;
            }
        }
        return true;
    }

    /** Adds the live members of {@code source} without their TTLs. */
    static void addAll(SetValue source, SetValue target) {
        var members = source.members();
        if (members.next()) {
            target.addFirstOf(source.size(), members.member());
        }
        while (members.next()) {
            target.add(members.member());
        }
    }
}
