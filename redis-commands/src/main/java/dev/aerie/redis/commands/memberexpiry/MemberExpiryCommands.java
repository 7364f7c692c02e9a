package dev.aerie.redis.commands.memberexpiry;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.UnorderedValue.NO_MEMBER;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.UnorderedValue;
import dev.aerie.redis.commands.common.ExpireCondition;
import dev.aerie.redis.commands.common.ExpireUnit;
import java.util.ArrayList;
import org.agrona.collections.IntArrayList;

/**
 * The HEXPIRE and HTTL families and HPERSIST, or their counterparts for sets. Each replies with one
 * result per member.
 */
public final class MemberExpiryCommands {
    private static final int CONDITION_NOT_MET = 0;
    private static final int CHANGED = 1;
    private static final int REMOVED = 2;
    private static final int MAX_RETAINED_RESULTS = 1024;

    private final MemberKind kind;
    private final MemberOptions options;

    // The outcome of the call that is running. It replies last, since a reply can abort it.
    private IntArrayList results = new IntArrayList();
    private ArrayList<Bytes> changed = new ArrayList<>();

    public MemberExpiryCommands(MemberKind kind) {
        this.kind = kind;
        options = new MemberOptions(kind);
    }

    public void install(Registrar registrar) {
        String members = kind.type.name() + " " + kind.noun + "s";
        registrar.add(
                declareExpireCommand("expire", "seconds:integer")
                        .summary("Sets " + members + " to expire after a TTL in seconds.")
                        .handler(createExpireHandler(ExpireUnit.EX)),
                declareExpireCommand("pexpire", "milliseconds:integer")
                        .summary("Sets " + members + " to expire after a TTL in milliseconds.")
                        .handler(createExpireHandler(ExpireUnit.PX)),
                declareExpireCommand("expireat", "unix-time-seconds:unix-time")
                        .summary("Sets " + members + " to expire at a Unix timestamp in seconds.")
                        .handler(createExpireHandler(ExpireUnit.EXAT)),
                declareExpireCommand("pexpireat", "unix-time-milliseconds:unix-time")
                        .summary(
                                "Sets "
                                        + members
                                        + " to expire at a Unix timestamp in milliseconds.")
                        .handler(createExpireHandler(ExpireUnit.PXAT)),
                declareTtlCommand("ttl")
                        .summary("Returns the remaining TTL of " + members + " in seconds.")
                        .tips("nondeterministic_output")
                        .handler(createTtlHandler(ExpireUnit.EX)),
                declareTtlCommand("pttl")
                        .summary("Returns the remaining TTL of " + members + " in milliseconds.")
                        .tips("nondeterministic_output")
                        .handler(createTtlHandler(ExpireUnit.PX)),
                declareTtlCommand("expiretime")
                        .summary(
                                "Returns the expiration times of "
                                        + members
                                        + " as Unix timestamps in seconds.")
                        .handler(createTtlHandler(ExpireUnit.EXAT)),
                declareTtlCommand("pexpiretime")
                        .summary(
                                "Returns the expiration times of "
                                        + members
                                        + " as Unix timestamps in milliseconds.")
                        .handler(createTtlHandler(ExpireUnit.PXAT)),
                declareCommand("persist", 4)
                        .summary("Removes the TTL of " + members + ".")
                        .flags(WRITE)
                        .key(1, RW, UPDATE)
                        .handler(this::persist));
    }

    private CommandBuilder declareCommand(String suffix, int firstMember) {
        return Command.named(kind.prefix + suffix)
                .arity(-firstMember - 1)
                .since(kind.since)
                .acl(kind.category)
                .syntax("key " + kind.getListSyntax())
                .complexity("O(N) for N " + kind.noun + "s given")
                .flags(FAST)
                .members(firstMember, 1);
    }

    private CommandBuilder declareTtlCommand(String suffix) {
        return declareCommand(suffix, 4).flags(READONLY).key(1, RO, ACCESS);
    }

    private CommandBuilder declareExpireCommand(String suffix, String timeSyntax) {
        return declareCommand(suffix, 5)
                .syntax("key " + timeSyntax + " [NX|XX|GT|LT] " + kind.getListSyntax())
                .flags(WRITE)
                .key(1, RW, UPDATE);
    }

    private Handler createExpireHandler(ExpireUnit unit) {
        return (call, db, reply) -> {
            try (var value = db.forWrite(call.arg(1), kind.type)) {
                options.parseExpire(unit, call, db);
                expireMembers(value, call, db);
                replyResults(reply);
            }
        };
    }

    private void expireMembers(UnorderedValue value, Call call, Db db) {
        clearResults();
        long expirationTime = options.expirationTime();
        ExpireCondition condition = options.ttlCondition();
        boolean hasPassed = db.hasPassed(expirationTime);
        for (int i = options.firstMember(); i < options.endOfMembers(); i++) {
            Bytes member = call.arg(i);
            long current = value.deadline(member);
            if (current == NO_MEMBER || isExpired(current, db)) {
                results.addInt((int) NO_MEMBER);
            } else if (condition != null && !condition.allows(current, expirationTime)) {
                results.addInt(CONDITION_NOT_MET);
            } else if (hasPassed) {
                kind.deleteAndPropagate(value, member, call);
                results.addInt(REMOVED);
            } else {
                value.setDeadline(member, expirationTime);
                changed.add(member);
                results.addInt(CHANGED);
            }
        }
        if (!changed.isEmpty()) {
            kind.reportExpirationTime(value, changed, options, call);
        } else if (results.containsInt(REMOVED)) {
            value.announce(kind.deleteEvent);
        }
    }

    private Handler createTtlHandler(ExpireUnit unit) {
        return (call, db, reply) -> {
            try (var value = db.forRead(call.arg(1), kind.type)) {
                int first = kind.parseList(call, 2);
                reply.array(call.count() - first);
                for (int i = first; i < call.count(); i++) {
                    reply.integer(toTtlReply(unit, value.deadline(call.arg(i)), db.now()));
                }
            }
        };
    }

    private long toTtlReply(ExpireUnit unit, long expirationTime, long now) {
        if (expirationTime == NO_MEMBER || expirationTime == NO_DEADLINE) {
            return expirationTime;
        }
        // In its last millisecond, Redis reports a set member but not a field.
        boolean isMissing =
                kind == MemberKind.SET_MEMBER ? expirationTime < now : expirationTime <= now;
        return isMissing ? NO_MEMBER : unit.convertRoundedUp(expirationTime, now);
    }

    private void persist(Call call, Db db, Reply reply) {
        try (var value = db.forWrite(call.arg(1), kind.type)) {
            clearResults();
            for (int i = kind.parseList(call, 2); i < call.count(); i++) {
                long expirationTime = value.deadline(call.arg(i));
                if (expirationTime == NO_MEMBER || expirationTime == NO_DEADLINE) {
                    results.addInt((int) expirationTime);
                } else if (isExpired(expirationTime, db)) {
                    results.addInt((int) NO_MEMBER);
                } else {
                    value.setDeadline(call.arg(i), NO_DEADLINE);
                    changed.add(call.arg(i));
                    results.addInt(CHANGED);
                }
            }
            if (!changed.isEmpty()) {
                kind.reportPersisted(value, changed, call);
            }
            replyResults(reply);
        }
    }

    private static boolean isExpired(long expirationTime, Db db) {
        return expirationTime != NO_DEADLINE && expirationTime < db.now() && !db.isReplaying();
    }

    private void replyResults(Reply reply) {
        reply.array(results.size());
        for (int i = 0; i < results.size(); i++) {
            reply.integer(results.getInt(i));
        }
        clearResults();
    }

    private void clearResults() {
        if (results.size() > MAX_RETAINED_RESULTS) {
            results = new IntArrayList();
            changed = new ArrayList<>();
        }
        results.clear();
        changed.clear();
    }
}
