package dev.aerie.redis.commands.memberexpiry;

import static dev.aerie.redis.api.value.UnorderedValue.KEEP_DEADLINE;
import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.commands.common.ExpireCondition;
import dev.aerie.redis.commands.common.ExpireUnit;
import org.jspecify.annotations.Nullable;

/**
 * Parses the options of HSETEX, HGETEX, SADDEX and the HEXPIRE and SEXPIRE families, which may
 * precede or follow the members. An instance holds the options of the last call that it parsed.
 */
public final class MemberOptions {
    /** Redis rejects a later expiration time. */
    private static final long MAX_EXPIRATION_TIME = (1L << 46) - 1;

    private final MemberKind kind;
    private int firstMember;
    private int endOfMembers;
    private long expirationTime;
    private boolean hasTtlOption;
    private @Nullable Boolean membersMustExist;
    private @Nullable Boolean keyMustExist;
    private @Nullable ExpireCondition ttlCondition;

    public MemberOptions(MemberKind kind) {
        this.kind = kind;
    }

    /** The index of the first member among the arguments. */
    public int firstMember() {
        return firstMember;
    }

    /** The index after the last member or value. */
    public int endOfMembers() {
        return endOfMembers;
    }

    /** A Unix time in milliseconds, {@code KEEP_DEADLINE} or {@code NO_DEADLINE}. */
    public long expirationTime() {
        return expirationTime;
    }

    public boolean hasExpirationTime() {
        return expirationTime != NO_DEADLINE && expirationTime != KEEP_DEADLINE;
    }

    /** Whether a time, KEEPTTL or PERSIST was given. */
    public boolean hasTtlOption() {
        return hasTtlOption;
    }

    /** True for FXX or MXX, false for FNX or MNX, and null without either. */
    public @Nullable Boolean membersMustExist() {
        return membersMustExist;
    }

    /** True for HSETEX's XX, false for its NX, and null without either. */
    public @Nullable Boolean keyMustExist() {
        return keyMustExist;
    }

    @Nullable ExpireCondition ttlCondition() {
        return ttlCondition;
    }

    /** Parses HSETEX or SADDEX. */
    public void parseWrite(Call call, Db db) {
        reset();
        boolean isHash = kind == MemberKind.HASH_FIELD;
        for (int index = 2; index < call.count(); ) {
            if (call.is(index, kind.noneExistKeyword) || call.is(index, kind.allExistKeyword)) {
                if (membersMustExist != null && !db.isReplaying()) {
                    throw Errors.of(
                            "Only one of "
                                    + kind.allExistKeyword
                                    + " or "
                                    + kind.noneExistKeyword
                                    + " arguments can be specified");
                }
                membersMustExist = call.is(index++, kind.allExistKeyword);
            } else if (isHash && (call.is(index, "NX") || call.is(index, "XX"))) {
                boolean mustExist = call.is(index++, "XX");
                if (keyMustExist != null && keyMustExist != mustExist) {
                    throw Errors.syntax();
                }
                keyMustExist = mustExist;
            } else {
                index = readMembersOrTtl(call, index, "KEEPTTL", isHash ? 2 : 1, db);
            }
        }
        requireMembers();
        if (hasTtlOption && !hasExpirationTime()) {
            expirationTime = KEEP_DEADLINE;
        }
    }

    /** Parses HGETEX. */
    public void parseRead(Call call, Db db) {
        reset();
        for (int index = 2; index < call.count(); ) {
            index = readMembersOrTtl(call, index, "PERSIST", 1, db);
        }
        requireMembers();
    }

    /** Parses a command of the HEXPIRE or SEXPIRE family. */
    void parseExpire(ExpireUnit unit, Call call, Db db) {
        reset();
        readExpirationTime(unit, call, 2, db);
        boolean hasConflict = false;
        for (int index = 3; index < call.count(); ) {
            ExpireCondition condition = ExpireCondition.fromKeyword(call.arg(index));
            if (condition != null) {
                hasConflict |= ttlCondition != null && ttlCondition != condition;
                ttlCondition = condition;
                index++;
            } else {
                requireListKeyword(call, index);
                if (index + 2 >= call.count()) {
                    throw Errors.of(
                            "%s requires at least num%2$ss and one %2$s argument"
                                    .formatted(kind.keyword, kind.noun));
                }
                index = readMembers(call, index, 1, kind.nonPositiveCountMessage);
            }
        }
        requireMembers();
        if (hasConflict) {
            throw Errors.of("Multiple condition flags specified");
        }
    }

    /**
     * Propagates HSETEX or SADDEX as {@code commandName}, with an absolute time and without NX and
     * XX. Redis 8.0 and Valkey need the options first.
     */
    public void propagateWrite(String commandName, Call call) {
        Effect effect = call.propagate(commandName).add(call.arg(1));
        if (membersMustExist != null) {
            effect.add(membersMustExist ? kind.allExistKeyword : kind.noneExistKeyword);
        }
        if (hasExpirationTime()) {
            effect.add("PXAT").add(expirationTime);
        } else if (hasTtlOption) {
            effect.add("KEEPTTL");
        }
        effect.add(call, firstMember - 2, endOfMembers);
    }

    /** Drops FNX or FXX, so that {@link #propagateWrite} propagates an unconditional write. */
    public void clearMemberCondition() {
        membersMustExist = null;
    }

    private void reset() {
        firstMember = 0;
        expirationTime = NO_DEADLINE;
        hasTtlOption = false;
        membersMustExist = null;
        keyMustExist = null;
        ttlCondition = null;
    }

    /** Reads the option at {@code index}, and returns the index after it. */
    private int readMembersOrTtl(
            Call call, int index, String ttlKeyword, int argumentsPerMember, Db db) {
        ExpireUnit unit = ExpireUnit.fromKeyword(call.arg(index));
        boolean isLast = index + 1 == call.count();
        if (unit == null && !call.is(index, ttlKeyword)) {
            requireListKeyword(call, index);
            if (isLast) {
                throw Errors.wrongArity(call.command());
            }
            return readMembers(call, index, argumentsPerMember, kind.invalidCountMessage);
        }
        if (hasTtlOption && !db.isReplaying()) { // Valkey propagates repeated options
            throw Errors.of(
                    "Only one of EX, PX, EXAT, PXAT or "
                            + ttlKeyword
                            + " arguments can be specified");
        }
        hasTtlOption = true;
        if (unit == null) {
            return index + 1;
        }
        if (isLast) {
            throw Errors.of("missing expire time");
        }
        readExpirationTime(unit, call, index + 1, db);
        return index + 2;
    }

    private void readExpirationTime(ExpireUnit unit, Call call, int index, Db db) {
        long amount = call.asLong(index);
        if (amount < 0) {
            throw Errors.of("invalid expire time, must be >= 0");
        }
        // A Valkey primary accepts and propagates later times.
        long maxAccepted = db.isReplaying() ? Long.MAX_VALUE : MAX_EXPIRATION_TIME;
        expirationTime =
                Math.min(
                        unit.toExpirationTime(call, amount, db.now(), maxAccepted),
                        MAX_EXPIRATION_TIME);
    }

    private void requireListKeyword(Call call, int index) {
        if (!call.is(index, kind.keyword)) {
            throw Errors.of("unknown argument: " + call.arg(index).toLatin1());
        }
        if (firstMember != 0) {
            throw Errors.of(kind.keyword + " keyword specified multiple times");
        }
    }

    private int readMembers(
            Call call, int keywordIndex, int argumentsPerMember, String badCountMessage) {
        long memberCount = call.asLong(keywordIndex + 1, 1, Integer.MAX_VALUE, badCountMessage);
        firstMember = keywordIndex + 2;
        if (memberCount * argumentsPerMember > call.count() - firstMember) {
            throw Errors.of("wrong number of arguments");
        }
        endOfMembers = firstMember + (int) memberCount * argumentsPerMember;
        return endOfMembers;
    }

    private void requireMembers() {
        if (firstMember == 0) {
            throw Errors.of("missing " + kind.keyword + " argument");
        }
    }
}
