package dev.aerie.redis.commands.set;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.api.value.UnorderedValue.KEEP_DEADLINE;
import static dev.aerie.redis.commands.memberexpiry.MemberKind.SET_MEMBER;
import static dev.aerie.redis.commands.set.SetFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ExpireUnit;
import dev.aerie.redis.commands.memberexpiry.MemberOptions;
import java.util.BitSet;

/** SADDEX, which atomically adds members and sets their TTL. It replies whether any has changed. */
final class SaddexCommand {
    private final MemberOptions options = new MemberOptions(SET_MEMBER);

    /** The indexes of the arguments whose members the running call has changed. */
    private final BitSet changedIndexes = new BitSet();

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("saddex", -5, "8.12.0")
                        .summary(
                                "Adds set members and sets their TTL, optionally only if none or all of them exist.")
                        .syntax(
                                "key [MNX|MXX] ["
                                        + ExpireUnit.SYNTAX
                                        + "|KEEPTTL] "
                                        + SET_MEMBER.getListSyntax())
                        .complexity(SetFamily.PER_MEMBER_COMPLEXITY)
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, UPDATE)
                        .members(6, 1) // after a time, which is the usual form
                        .handler(this::saddex));
    }

    private void saddex(Call call, Db db, Reply reply) {
        options.parseWrite(call, db);
        try (var set = db.forWrite(call.arg(1), Type.SET)) {
            SetExpiration.removeExpiredBeforeAdding(
                    set, call, options.firstMember(), options.endOfMembers());
            boolean hasPassed =
                    options.hasExpirationTime() && db.hasPassed(options.expirationTime());
            reply.oneIf(
                    isConditionMet(set, call)
                            && (hasPassed ? deleteMembers(set, call) : putMembers(set, call)));
        }
    }

    private boolean isConditionMet(SetValue set, Args args) {
        Boolean mustExist = options.membersMustExist();
        for (int i = options.firstMember(); mustExist != null && i < options.endOfMembers(); i++) {
            if (set.contains(args.arg(i)) != mustExist) {
                return false;
            }
        }
        return true;
    }

    private boolean deleteMembers(SetValue set, Call call) {
        boolean changed = false;
        for (int i = options.firstMember(); i < options.endOfMembers(); i++) {
            changed |= SET_MEMBER.deleteAndPropagate(set, call.arg(i), call);
        }
        if (changed) {
            set.announce(SET_MEMBER.deleteEvent);
        }
        return changed;
    }

    private boolean putMembers(SetValue set, Call call) {
        long expirationTime = options.expirationTime();
        changedIndexes.clear();
        for (int i = options.firstMember(); i < options.endOfMembers(); i++) {
            long batchSize = set.exists() ? 1 : options.endOfMembers() - i;
            if (expirationTime == KEEP_DEADLINE
                    ? set.addFirstOf(batchSize, call.arg(i))
                    : set.putFirstOf(batchSize, call.arg(i), expirationTime) != expirationTime) {
                changedIndexes.set(i);
            }
        }
        boolean changed = !changedIndexes.isEmpty();
        if (changed) {
            announceChangedMembers(set, SetFamily.SADD, call);
            if (options.hasExpirationTime()) {
                announceChangedMembers(set, SET_MEMBER.expireEvent, call);
            }
            options.propagateWrite("SADDEX", call);
        }
        return changed;
    }

    private void announceChangedMembers(SetValue set, KeyEvent event, Args args) {
        for (int i = changedIndexes.nextSetBit(0); i >= 0; i = changedIndexes.nextSetBit(i + 1)) {
            set.addSubkey(args.arg(i));
        }
        set.announce(event);
    }
}
