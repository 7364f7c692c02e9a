package dev.aerie.redis.commands.set;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.memberexpiry.MemberKind.SET_MEMBER;
import static dev.aerie.redis.commands.set.SetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.commands.common.EmptyKeys;
import dev.aerie.redis.commands.common.ScanRequest;

/** SADD, SREM, SMOVE, SCARD, SISMEMBER, SMISMEMBER, SMEMBERS and SSCAN. */
final class SetMemberCommands {

    private SetMemberCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareCommand("sadd", -3, "1.0.0")
                        .summary("Adds members to a set, and returns the number of new members.")
                        .syntax("key member...")
                        .complexity(SetFamily.PER_MEMBER_COMPLEXITY)
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, INSERT)
                        .members(2, 1)
                        .notifies(SetFamily.SADD)
                        .handler(SetMemberCommands::sadd),
                declareCommand("srem", -3, "1.0.0")
                        .summary("Removes members from a set, and returns the number removed.")
                        .syntax("key member...")
                        .complexity(SetFamily.PER_MEMBER_COMPLEXITY)
                        .flags(WRITE, FAST)
                        .key(1, RW, DELETE)
                        .members(2, 1)
                        .notifies(SET_MEMBER.deleteEvent)
                        .handler(SetMemberCommands::srem),
                declareCommand("smove", 4, "1.0.0")
                        .summary("Moves a member from a source set to a destination set.")
                        .syntax("source:key destination:key member")
                        .flags(WRITE, FAST)
                        .key(1, RW, ACCESS, DELETE)
                        .key(2, RW, INSERT)
                        .notifies(SetFamily.SADD)
                        .handler(SetMemberCommands::smove),
                declareCommand("scard", 2, "1.0.0")
                        .summary("Returns the cardinality of a set.")
                        .syntax("key")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .handler(SetMemberCommands::scard),
                declareCommand("sismember", 3, "1.0.0")
                        .summary("Returns 1 if a set contains a member, else 0.")
                        .syntax("key member")
                        .flags(READONLY, FAST)
                        .key(1, RO)
                        .member(2)
                        .handler(SetMemberCommands::sismember),
                declareCommand("smismember", -3, "6.2.0")
                        .summary("Returns 1 or 0 for each member, by whether a set contains it.")
                        .syntax("key member...")
                        .complexity(SetFamily.PER_MEMBER_COMPLEXITY)
                        .flags(READONLY, FAST)
                        .key(1, RO, ACCESS)
                        .members(2, 1)
                        .handler(SetMemberCommands::smismember),
                declareCommand("smembers", 2, "1.0.0")
                        .summary("Returns every member of a set.")
                        .syntax("key")
                        .complexity("O(N) for N members in the set")
                        .tips("nondeterministic_output_order")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(SetMemberCommands::smembers),
                declareCommand("sscan", -3, "2.8.0")
                        .summary(
                                "Returns a batch of set members, and the cursor for the next batch.")
                        .syntax("key cursor:integer [MATCH pattern:pattern] [COUNT count:integer]")
                        .complexity("O(N) for a COUNT of N")
                        .tips("nondeterministic_output")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(SetMemberCommands::sscan));
    }

    private static void sadd(Call call, Db db, Reply reply) {
        try (var set = db.forWrite(call.arg(1), Type.SET)) {
            SetExpiration.removeExpiredBeforeAdding(set, call, 2, call.count());
            int added = 0;
            for (int i = 2; i < call.count(); i++) {
                added += set.addFirstOf(call.count() - i, call.arg(i)) ? 1 : 0;
            }
            reply.integer(added);
        }
    }

    private static void srem(Call call, Db db, Reply reply) {
        try (var set = db.forWrite(call.arg(1), Type.SET)) {
            int removed = 0;
            for (int i = 2; i < call.count(); i++) {
                removed += set.remove(call.arg(i)) ? 1 : 0;
            }
            reply.integer(removed);
        }
    }

    private static void smove(Call call, Db db, Reply reply) {
        Bytes member = call.arg(3);
        try (var source = db.forWrite(call.arg(1), Type.SET)) {
            if (!source.exists() || call.arg(1).equals(call.arg(2))) {
                reply.oneIf(SetExpiration.containsOrExpire(source, member));
                return;
            }
            try (var destination = db.forWrite(call.arg(2), Type.SET)) {
                boolean moves = SetExpiration.containsOrExpire(source, member);
                if (moves) {
                    moveMember(member, source, destination);
                }
                reply.oneIf(moves);
            }
        }
    }

    /** The member's TTL, or its lack of one, replaces the TTL that it has in the destination. */
    private static void moveMember(Bytes member, SetValue source, SetValue destination) {
        long expirationTime =
                source.hasMemberDeadlines() ? source.deadline(member) : Value.NO_DEADLINE;
        destination.removeIfExpired(member);
        source.remove(member);
        source.announce(SET_MEMBER.deleteEvent);
        EmptyKeys.deleteIfEmpty(source, source.size());
        long replacedTime = destination.putFirstOf(1, member, expirationTime);
        if (replacedTime == SetValue.NO_MEMBER) {
            destination.announce(SetFamily.SADD);
        }
        if (expirationTime != Value.NO_DEADLINE) {
            destination.announce(SET_MEMBER.expireEvent);
        } else if (replacedTime >= 0) {
            destination.announce(SET_MEMBER.persistEvent);
        }
    }

    private static void scard(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SET)) {
            reply.integer(set.size());
        }
    }

    private static void sismember(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SET)) {
            reply.oneIf(SetExpiration.containsOrExpire(set, call.arg(2)));
        }
    }

    private static void smismember(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SET)) {
            reply.array(call.count() - 2);
            for (int i = 2; i < call.count(); i++) {
                reply.oneIf(SetExpiration.containsOrExpire(set, call.arg(i)));
            }
        }
    }

    private static void smembers(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SET)) {
            SetFamily.replyMembers(set, reply);
        }
    }

    private static void sscan(Call call, Db db, Reply reply) {
        long cursor = ScanRequest.parseCursor(call, 2);
        try (var set = db.forRead(call.arg(1), Type.SET)) {
            if (set.exists()) {
                var scan = new ScanRequest(call, db, Type.SET);
                scan.sendReply(reply, set.scan(cursor, scan.count(), scan::addIfMatching));
            } else {
                ScanRequest.replyEmpty(reply);
            }
        }
    }
}
