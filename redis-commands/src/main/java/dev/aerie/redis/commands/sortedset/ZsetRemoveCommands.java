package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.RANGE_COMPLEXITY;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.sortedset.ZsetRange.RangeType;

/** ZREM and the ZREMRANGEBY family. */
final class ZsetRemoveCommands {
    private final ZsetRange range = new ZsetRange();

    void install(Registrar registrar) {
        registrar.add(
                declareRemove("zrem", -3, "1.2.0")
                        .summary(
                                "Removes members from a sorted set, and returns the number removed.")
                        .syntax("key member...")
                        .complexity("O(log(N)) for each member")
                        .flags(FAST)
                        .members(2, 1)
                        .handler(ZsetRemoveCommands::zrem),
                declareRemove("zremrangebyrank", 4, "2.0.0")
                        .summary("Removes the members in a rank range.")
                        .syntax("key start:integer stop:integer")
                        .handler((call, db, reply) -> removeRange(RangeType.RANK, call, db, reply)),
                declareRemove("zremrangebyscore", 4, "1.2.0")
                        .summary("Removes the members in a score range.")
                        .syntax("key min:double max:double")
                        .handler(
                                (call, db, reply) -> removeRange(RangeType.SCORE, call, db, reply)),
                declareRemove("zremrangebylex", 4, "2.8.9")
                        .summary("Removes the members in a lexicographical range.")
                        .syntax("key min max")
                        .handler((call, db, reply) -> removeRange(RangeType.LEX, call, db, reply)));
    }

    private static CommandBuilder declareRemove(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .complexity(RANGE_COMPLEXITY)
                .flags(WRITE)
                .key(1, RW, DELETE)
                .notifies(KeyEvent.sortedSet(name));
    }

    private static void zrem(Call call, Db db, Reply reply) {
        try (var set = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            int removed = 0;
            for (int i = 2; i < call.count(); i++) {
                removed += set.remove(call.arg(i)) ? 1 : 0;
            }
            reply.integer(removed);
        }
    }

    private void removeRange(RangeType type, Call call, Db db, Reply reply) {
        range.parse(call, 2, type, false);
        try (var set = db.forWrite(call.arg(1), Type.SORTED_SET)) {
            range.resolveRanks(call, set);
            if (range.count() > 0 && range.dependsOnEncoding(set)) {
                range.addRanks(call.propagate("ZREMRANGEBYRANK").add(set.key()));
            }
            set.removeRange(range.from(), range.to());
            reply.integer(range.count());
        }
    }
}
