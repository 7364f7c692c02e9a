package dev.aerie.redis.commands.set;

import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.commands.set.SetFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.EffectArguments;
import dev.aerie.redis.commands.common.RandomReplyLimit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** SPOP and SRANDMEMBER. SPOP is propagated as SREM of the popped members. */
final class SetRandomCommands {
    private static final KeyEvent SPOP = KeyEvent.set("spop");
    private static final int MEMBERS_PER_EFFECT = 1_024;

    /** The heap overhead of a member's copy. */
    private static final int HEAP_BYTES_PER_MEMBER = 56;

    private SetRandomCommands() {}

    static void install(Registrar registrar) {
        registrar.add(
                declareRandomCommand("spop")
                        .summary("Removes and returns random members of a set.")
                        .flags(WRITE, FAST)
                        .key(1, RW, ACCESS, DELETE)
                        .notifies(SPOP)
                        .handler(
                                dispatchByArity(
                                        SetRandomCommands::spop, SetRandomCommands::spopWithCount)),
                declareRandomCommand("srandmember")
                        .summary(
                                "Returns random set members, which may repeat if the count is negative.")
                        .flags(READONLY)
                        .key(1, RO, ACCESS)
                        .handler(
                                dispatchByArity(
                                        SetRandomCommands::srandmember,
                                        SetRandomCommands::srandmemberWithCount)));
    }

    private static CommandBuilder declareRandomCommand(String name) {
        return declareCommand(name, -2, "1.0.0")
                .syntax("key [count:integer]")
                .complexity("O(N) for a count of N")
                .tips("nondeterministic_output");
    }

    private static Handler dispatchByArity(Handler withoutCount, Handler withCount) {
        return (call, db, reply) -> {
            switch (call.count()) {
                case 2 -> withoutCount.handle(call, db, reply);
                case 3 -> withCount.handle(call, db, reply);
                default -> throw Errors.syntax();
            }
        };
    }

    private static void spop(Call call, Db db, Reply reply) {
        try (var set = db.forWrite(call.arg(1), Type.SET)) {
            Bytes member = SetExpiration.drawMember(set);
            if (member != null) {
                reply.bulk(member);
                set.remove(member);
                call.propagate("SREM").add(call.arg(1)).add(EffectArguments.reference(member));
            } else {
                reply.nullValue();
            }
        }
    }

    private static void spopWithCount(Call call, Db db, Reply reply) {
        long count = call.asCount(2);
        try (var set = db.forWrite(call.arg(1), Type.SET)) {
            if (count > 0) {
                set.removeExpired();
            }
            if (count < set.size()) {
                popSample(set, count, call, db, reply);
                return;
            }
            SetFamily.replyMembers(set, reply);
            if (set.delete()) {
                set.announce(SPOP);
                set.announce(KeyEvent.DEL);
                call.propagateDeletion(call.arg(1));
            }
        }
    }

    /** Writes the reply before it removes members, so that running out of memory loses no data. */
    private static void popSample(SetValue set, long count, Call call, Db db, Reply reply) {
        List<Bytes> members = new ArrayList<>();
        for (var sample = set.sample(count); sample.next(); ) {
            Bytes member = sample.member();
            db.reserveMemory((long) member.length() + HEAP_BYTES_PER_MEMBER);
            members.add(member.copy());
        }
        Collections.shuffle(members, db.random());
        reply.set(count);
        members.forEach(reply::bulk);
        for (int first = 0; first < members.size(); first += MEMBERS_PER_EFFECT) {
            Effect removal = call.propagate("SREM").add(call.arg(1));
            for (Bytes member :
                    members.subList(first, Math.min(first + MEMBERS_PER_EFFECT, members.size()))) {
                set.remove(member);
                removal.add(EffectArguments.reference(member));
            }
        }
    }

    private static void srandmember(Call call, Db db, Reply reply) {
        try (var set = db.forRead(call.arg(1), Type.SET)) {
            Bytes member = SetExpiration.drawMember(set);
            if (member != null) {
                reply.bulk(member);
            } else {
                reply.nullValue();
            }
        }
    }

    private static void srandmemberWithCount(Call call, Db db, Reply reply) {
        long count = call.asLong(2, -Long.MAX_VALUE, Long.MAX_VALUE);
        try (var set = db.forRead(call.arg(1), Type.SET)) {
            set.removeExpired();
            long replyCount = count < 0 && set.exists() ? -count : Math.clamp(count, 0, set.size());
            var limit = new RandomReplyLimit(db, set.exists() ? count : 0);
            var members = count < 0 ? set.draws() : set.sample(count);
            reply.array(replyCount);
            for (long i = 0; i < replyCount && members.next(); i++) {
                reply.bulk(limit.countElement(members.member()));
            }
        }
    }
}
