package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.value.SortedSetValue.NO_RANK;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;

/** ZCARD, ZSCORE, ZMSCORE, ZRANK and ZREVRANK. */
final class ZsetMemberCommands {
    private ZsetMemberCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("zcard", 2, "1.2.0")
                        .summary("Returns the cardinality of a sorted set.")
                        .syntax("key")
                        .complexity("O(1)")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .handler(ZsetMemberCommands::zcard),
                declareLookup("zscore", 3, "1.2.0")
                        .summary("Returns the score of a member, or null.")
                        .syntax("key member")
                        .complexity("O(1)")
                        .handler(ZsetMemberCommands::zscore),
                declareLookup("zmscore", -3, "6.2.0")
                        .summary("Returns the scores of several members.")
                        .syntax("key member...")
                        .complexity("O(1) for each member")
                        .members(2, 1)
                        .handler(ZsetMemberCommands::zmscore),
                declareRank("zrank")
                        .summary("Returns the rank of a member by ascending score.")
                        .handler((call, db, reply) -> zrank(false, call, db, reply)),
                declareRank("zrevrank")
                        .summary("Returns the rank of a member by descending score.")
                        .handler((call, db, reply) -> zrank(true, call, db, reply)));
    }

    private static CommandBuilder declareLookup(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .flags(READONLY, FAST)
                .key(1, RO, ACCESS)
                .member(2);
    }

    private static CommandBuilder declareRank(String name) {
        return declareLookup(name, -3, "2.0.0")
                .syntax("key member [WITHSCORE]")
                .complexity("O(log(N))");
    }

    private static void zcard(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            reply.integer(set.size());
        }
    }

    private static void zscore(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            ZsetReplies.sendScore(reply, set.score(call.arg(2)));
        }
    }

    private static void zmscore(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            reply.array(call.count() - 2);
            for (int i = 2; i < call.count(); i++) {
                ZsetReplies.sendScore(reply, set.score(call.arg(i)));
            }
        }
    }

    private static void zrank(boolean reversed, Call call, Db db, Reply reply) {
        if (call.count() > 4) {
            throw Errors.wrongArity(call.command());
        }
        boolean withScore = call.count() == 4;
        if (withScore && !call.is(3, "WITHSCORE")) {
            throw Errors.syntax();
        }
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            long rank = set.rank(call.arg(2));
            long position = reversed ? set.size() - 1 - rank : rank;
            if (rank == NO_RANK && withScore) {
                reply.nullArray();
            } else if (rank == NO_RANK) {
                reply.nullValue();
            } else if (withScore) {
                reply.array(2);
                reply.integer(position);
                reply.number(set.score(call.arg(2)));
            } else {
                reply.integer(position);
            }
        }
    }
}
