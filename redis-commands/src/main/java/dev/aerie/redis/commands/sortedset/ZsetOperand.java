package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** An input of a union, intersection or difference. Its handle closes when the command returns. */
sealed interface ZsetOperand {
    /** From this many members and lookups on, a hash table is cheaper than searching a listpack. */
    int MIN_COPIED_COUNT = 16;

    /** The heap cost of a member in that table, beside its bytes. */
    int HEAP_BYTES_PER_MEMBER = 112;

    /** Receives members, and returns whether to continue. */
    @FunctionalInterface
    interface Visitor {
        boolean visit(Bytes member, double score);
    }

    static ZsetOperand open(Db db, Bytes key) {
        var value = db.forRead(key, Type.ANY);
        if (value.type() != Type.SET) {
            return new SortedSetOperand(value.as(Type.SORTED_SET));
        }
        SetValue set = value.as(Type.SET);
        if (set.hasMemberDeadlines()) {
            throw Errors.of("operation not supported on a set with member expirations");
        }
        return new SetOperand(set);
    }

    long size();

    /** NaN if the member is missing. */
    double score(Bytes member);

    void forEach(Visitor visitor);

    Value set();

    /** Returns {@link #score}, or a faster equivalent for {@code lookupCount} calls. */
    default ToDoubleFunction<Bytes> createScoreLookup(long lookupCount, Db db) {
        if (size() < MIN_COPIED_COUNT
                || lookupCount < MIN_COPIED_COUNT
                || !set().encoding().startsWith("listpack")) {
            return this::score;
        }
        Map<Bytes, Double> scores = HashMap.newHashMap((int) size());
        forEach((member, score) -> {
            db.reserveMemory((long) member.length() + HEAP_BYTES_PER_MEMBER);
            scores.put(member.copy(), score);
            return true;
        });
        return member -> scores.getOrDefault(member, Double.NaN);
    }

    record SortedSetOperand(SortedSetValue set) implements ZsetOperand {
        @Override
        public long size() {
            return set.size();
        }

        @Override
        public double score(Bytes member) {
            return set.score(member);
        }

        @Override
        public void forEach(Visitor visitor) {
            for (var cursor = set.ascending(0, set.size()); cursor.next(); ) {
                if (!visitor.visit(cursor.memberBytes(), cursor.score())) {
                    return;
                }
            }
        }
    }

    /** A set, whose members all score 1. */
    record SetOperand(SetValue set) implements ZsetOperand {
        @Override
        public long size() {
            return set.size();
        }

        @Override
        public double score(Bytes member) {
            return set.contains(member) ? 1 : Double.NaN;
        }

        @Override
        public void forEach(Visitor visitor) {
            for (var cursor = set.members(); cursor.next(); ) {
                if (!visitor.visit(cursor.member(), 1)) {
                    return;
                }
            }
        }
    }
}
