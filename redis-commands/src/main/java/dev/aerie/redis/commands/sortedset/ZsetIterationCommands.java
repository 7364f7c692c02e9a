package dev.aerie.redis.commands.sortedset;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.sortedset.SortedSetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.RandomReplyLimit;
import dev.aerie.redis.commands.common.ScanRequest;
import dev.aerie.redis.commands.sortedset.ZsetReplies.ReplyFormat;
import org.agrona.collections.LongHashSet;

/** ZRANDMEMBER and ZSCAN. */
final class ZsetIterationCommands {
    /** The peak heap cost of one entry in the hash set of ranks, during a resize. */
    private static final int BYTES_PER_SAMPLED_RANK = 40;

    private ZsetIterationCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareReadCommand("zrandmember", -2, "6.2.0")
                        .summary(
                                "Returns random members, which may repeat if the count is negative.")
                        .syntax("key [count:integer [WITHSCORES]]")
                        .complexity("O(log(N)) for each member returned")
                        .handler(ZsetIterationCommands::zrandmember),
                declareReadCommand("zscan", -3, "2.8.0")
                        .summary(
                                "Returns a batch of members with their scores, and the cursor for the next batch.")
                        .syntax("key cursor:integer [MATCH pattern:pattern] [COUNT count:integer]")
                        .complexity("O(1) for each call, and O(N) for a whole scan")
                        .handler(ZsetIterationCommands::zscan));
    }

    private static CommandBuilder declareReadCommand(String name, int arity, String since) {
        return declareCommand(name, arity, since)
                .flags(READONLY)
                .key(1, RO, ACCESS)
                .tips("nondeterministic_output");
    }

    private static void zrandmember(Call call, Db db, Reply reply) {
        if (call.count() > 2) {
            zrandmemberWithCount(call, db, reply);
            return;
        }
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            if (set.exists()) {
                reply.bulk(seekRank(set, db.random().nextLong(set.size())).member());
            } else {
                reply.nullValue();
            }
        }
    }

    private static void zrandmemberWithCount(Call call, Db db, Reply reply) {
        long count = call.asLong(2, -Long.MAX_VALUE, Long.MAX_VALUE);
        boolean withScores = call.count() > 3;
        if (call.count() > 4 || (withScores && !call.is(3, "WITHSCORES"))) {
            throw Errors.syntax();
        }
        if (withScores && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw Errors.of("value is out of range");
        }
        ReplyFormat format = ReplyFormat.of(withScores, reply);
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            long size = set.size();
            if (count >= size || size == 0) {
                format.sendAll(reply, size, set.descending(0, size));
            } else if (count < 0) {
                var limit = new RandomReplyLimit(db, count);
                format.sendHeader(reply, -count);
                for (long i = count; i < 0; i++) {
                    Cursor candidate = seekRank(set, db.random().nextLong(size));
                    limit.countElement(candidate.member());
                    format.sendMember(reply, candidate);
                }
            } else {
                format.sendHeader(reply, count);
                // Floyd's algorithm, which samples uniformly with one random number per member.
                db.reserveMemory(count * BYTES_PER_SAMPLED_RANK);
                var sampledRanks = new LongHashSet();
                for (long last = size - count; last < size; last++) {
                    long candidate = db.random().nextLong(last + 1);
                    long rank = sampledRanks.contains(candidate) ? last : candidate;
                    sampledRanks.add(rank);
                    format.sendMember(reply, seekRank(set, rank));
                }
            }
        }
    }

    private static Cursor seekRank(SortedSetValue set, long rank) {
        Cursor cursor = set.ascending(rank, rank + 1);
        cursor.next();
        return cursor;
    }

    private static void zscan(Call call, Db db, Reply reply) {
        long cursor = ScanRequest.parseCursor(call, 2);
        try (var set = db.forRead(call.arg(1), Type.SORTED_SET)) {
            if (!set.exists()) {
                ScanRequest.replyEmpty(reply);
                return;
            }
            var scan = new ScanRequest(call, db, Type.SORTED_SET);
            scan.sendReply(reply, set.scan(cursor, scan.count(), scan::addScoredIfMatching));
        }
    }
}
