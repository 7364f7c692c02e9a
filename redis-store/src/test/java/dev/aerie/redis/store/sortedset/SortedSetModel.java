package dev.aerie.redis.store.sortedset;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A sorted set made of a sorted list and a map. */
final class SortedSetModel {
    record Scored(Bytes member, double score) {}

    private static final Comparator<Scored> ORDER =
            Comparator.comparingDouble(Scored::score).thenComparing(Scored::member);

    final List<Scored> ordered = new ArrayList<>();
    final Map<Bytes, Double> scores = new HashMap<>();

    static List<Scored> drain(Cursor cursor) {
        var all = new ArrayList<Scored>();
        while (cursor.next()) {
            all.add(new Scored(cursor.memberBytes().copy(), cursor.score()));
        }
        return all;
    }

    double score(Bytes member) {
        return scores.getOrDefault(member, Double.NaN);
    }

    int rank(Bytes member) {
        return scores.containsKey(member) ? search(new Scored(member, score(member))) : -1;
    }

    double put(Bytes member, double score) {
        double former = score(member);
        remove(member);
        var scored = new Scored(member, score);
        ordered.add(-search(scored) - 1, scored);
        scores.put(member, score);
        return former;
    }

    boolean remove(Bytes member) {
        int rank = rank(member);
        if (rank >= 0) {
            removeRange(rank, rank + 1);
        }
        return rank >= 0;
    }

    void removeRange(int from, int to) {
        List<Scored> range = ordered.subList(from, to);
        range.forEach(scored -> scores.remove(scored.member()));
        range.clear();
    }

    /** The number of members that pass a test, which all earlier ones pass too. */
    int countWhile(Predicate<Scored> test) {
        return -Collections.binarySearch(ordered, null, (own, _) -> test.test(own) ? -1 : 1) - 1;
    }

    private int search(Scored scored) {
        return Collections.binarySearch(ordered, scored, ORDER);
    }
}
