package dev.aerie.redis.commands.hash;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.commands.hash.HashFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.RandomReplyLimit;
import dev.aerie.redis.commands.common.ScanRequest;

/** HGETALL, HKEYS, HVALS, HSCAN and HRANDFIELD. */
final class HashIterationCommands {
    private static final String NONDETERMINISTIC = "nondeterministic_output";

    private HashIterationCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareGetAll("hgetall")
                        .summary("Returns every field of a hash with its value.")
                        .handler((call, db, reply) -> replyAll(true, true, call, db, reply)),
                declareGetAll("hkeys")
                        .summary("Returns the field names of a hash.")
                        .handler((call, db, reply) -> replyAll(true, false, call, db, reply)),
                declareGetAll("hvals")
                        .summary("Returns the field values of a hash.")
                        .handler((call, db, reply) -> replyAll(false, true, call, db, reply)),
                declareReadCommand("hscan", -3, "2.8.0")
                        .summary(
                                "Returns a batch of hash fields, and the cursor for the next batch.")
                        .syntax(
                                "key cursor:integer [MATCH pattern:pattern] [COUNT count:integer] [NOVALUES]")
                        .complexity("O(N) for a COUNT of N")
                        .tips(NONDETERMINISTIC)
                        .handler(HashIterationCommands::hscan),
                declareReadCommand("hrandfield", -2, "6.2.0")
                        .summary(
                                "Returns random hash fields, which may repeat if the count is negative.")
                        .syntax("key [count:integer [WITHVALUES]]")
                        .complexity("O(N) for a count of N")
                        .tips(NONDETERMINISTIC)
                        .handler(HashIterationCommands::hrandfield));
    }

    private static CommandBuilder declareReadCommand(String name, int arity, String since) {
        return declareCommand(name, arity, since).flags(READONLY).key(1, RO, ACCESS);
    }

    private static CommandBuilder declareGetAll(String name) {
        return declareReadCommand(name, 2, "2.0.0")
                .syntax("key")
                .complexity("O(N) for N fields in the hash")
                .tips("nondeterministic_output_order");
    }

    private static void replyAll(
            boolean withFields, boolean withValues, Call call, Db db, Reply reply) {
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            long count = hash.hasFieldDeadlines() ? countLiveFields(hash) : hash.size();
            if (withFields && withValues) {
                reply.map(count);
                hash.sendAll(reply);
            } else {
                reply.array(count);
                for (var fields = hash.fields(); fields.next(); ) {
                    reply.bulk(withFields ? fields.field() : fields.value());
                }
            }
        }
    }

    private static long countLiveFields(HashValue hash) {
        long count = 0;
        for (var fields = hash.fields(); fields.next(); ) {
            count++;
        }
        return count;
    }

    private static void hscan(Call call, Db db, Reply reply) {
        long cursor = ScanRequest.parseCursor(call, 2);
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            if (hash.exists()) {
                var scan = new ScanRequest(call, db, Type.HASH);
                scan.sendReply(reply, hash.scan(cursor, scan.count(), scan::addFieldIfMatching));
            } else {
                ScanRequest.replyEmpty(reply);
            }
        }
    }

    private static void hrandfield(Call call, Db db, Reply reply) {
        if (call.count() == 2) {
            replyRandomField(call, db, reply);
            return;
        }
        long count = call.asLong(2, -Long.MAX_VALUE, Long.MAX_VALUE);
        boolean withValues = call.is(3, "WITHVALUES");
        if (call.count() > (withValues ? 4 : 3)) {
            throw Errors.syntax();
        }
        if (withValues && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw Errors.of("value is out of range");
        }
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            hash.removeExpired();
            long replyCount =
                    count < 0 && hash.exists() ? -count : Math.clamp(count, 0, hash.size());
            var limit = new RandomReplyLimit(db, hash.exists() ? count : 0);
            var fields = count < 0 ? hash.draws() : hash.sample(count);
            replyRandomFields(fields, replyCount, withValues, limit, reply);
        }
    }

    private static void replyRandomFields(
            HashValue.Cursor fields,
            long replyCount,
            boolean withValues,
            RandomReplyLimit limit,
            Reply reply) {
        boolean nested = withValues && reply.isResp3();
        reply.array(withValues && !nested ? 2 * replyCount : replyCount);
        for (long i = 0; i < replyCount && fields.next(); i++) {
            if (nested) {
                reply.array(2);
            }
            reply.bulk(limit.countElement(fields.field()));
            if (withValues) {
                reply.bulk(limit.countElement(fields.value()));
            }
        }
    }

    private static void replyRandomField(Call call, Db db, Reply reply) {
        try (var hash = db.forRead(call.arg(1), Type.HASH)) {
            hash.removeExpired();
            var randomFields = hash.draws();
            if (randomFields.next()) {
                reply.bulk(randomFields.field());
            } else {
                reply.nullValue();
            }
        }
    }
}
