package dev.aerie.redis.commands.hash;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.hash.HashFamily.declareCommand;
import static dev.aerie.redis.commands.memberexpiry.MemberKind.HASH_FIELD;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.ExpireUnit;
import dev.aerie.redis.commands.memberexpiry.MemberOptions;
import java.util.LinkedHashSet;
import java.util.Set;

/** HSETEX, which atomically sets fields and their TTL. */
final class HsetexCommand {
    private static final KeyEvent EXPIRED = KeyEvent.hash("hexpired");

    private final MemberOptions options = new MemberOptions(HASH_FIELD);

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("hsetex", -6, "8.0.0")
                        .summary(
                                "Sets hash fields and their TTL, optionally only if none or all of them exist.")
                        .syntax(
                                "key [NX|XX] [FNX|FXX] ["
                                        + ExpireUnit.SYNTAX
                                        + "|KEEPTTL] FIELDS (numfields:integer (field value)...)")
                        .complexity(HashFamily.PER_FIELD_COMPLEXITY)
                        .flags(WRITE, DENYOOM, FAST)
                        .key(1, RW, UPDATE)
                        .members(4, 2)
                        .handler(this::hsetex));
    }

    private void hsetex(Call call, Db db, Reply reply) {
        options.parseWrite(call, db);
        try (var hash = db.forWrite(call.arg(1), Type.HASH)) {
            boolean allowed = tryReplaceExpiredHash(hash, call, db) || isConditionMet(hash, call);
            if (allowed) {
                setFields(hash, call, db);
            }
            reply.oneIf(allowed);
        }
    }

    /**
     * Handles FNX on a hash that has only expired fields, all of which {@code args} sets again.
     * Deleting them first would delete the key, with its own TTL, so they are overwritten instead.
     */
    private boolean tryReplaceExpiredHash(HashValue hash, Args args, Db db) {
        if (!Boolean.FALSE.equals(options.membersMustExist())
                || !hash.hasMemberDeadlines()
                || Boolean.FALSE.equals(options.keyMustExist())
                || options.expirationTime() == HashValue.KEEP_DEADLINE
                || hash.size() > args.count()) {
            return false;
        }
        Set<Bytes> expiredFields = new LinkedHashSet<>();
        for (int i = options.firstMember(); i < options.endOfMembers(); i += 2) {
            long expirationTime = hash.deadline(args.arg(i));
            if (expirationTime != HashValue.NO_FIELD
                    && expirationTime != HashValue.NO_DEADLINE
                    && db.hasPassed(expirationTime + 1)) {
                expiredFields.add(args.arg(i));
            }
        }
        if (expiredFields.size() < hash.size()) {
            return false;
        }
        expiredFields.forEach(hash::addSubkey);
        hash.announce(EXPIRED);
        options.clearMemberCondition(); // a replica still sees the expired fields
        return true;
    }

    private boolean isConditionMet(HashValue hash, Args args) {
        if (options.keyMustExist() != null && options.keyMustExist() != hash.exists()) {
            return false;
        }
        Boolean mustExist = options.membersMustExist();
        if (mustExist == null) {
            return true;
        }
        HashFamily.removeExpired(hash, args, options.firstMember(), options.endOfMembers(), 2);
        for (int i = options.firstMember(); i < options.endOfMembers(); i += 2) {
            if ((hash.get(args.arg(i)) != null) != mustExist) {
                return false;
            }
        }
        return true;
    }

    private void setFields(HashValue hash, Call call, Db db) {
        HashWriteCommands.putPairs(
                hash,
                call,
                options.firstMember(),
                options.endOfMembers(),
                options.expirationTime());
        hash.announce(HashFamily.HSET);
        if (options.hasExpirationTime() && db.hasPassed(options.expirationTime())) {
            for (int i = options.firstMember(); i < options.endOfMembers(); i += 2) {
                if (!HASH_FIELD.deleteAndPropagate(hash, call.arg(i), call)) {
                    hash.addSubkey(call.arg(i)); // Redis names a repeated field again
                }
            }
            hash.announce(HASH_FIELD.deleteEvent);
            return;
        }
        if (options.hasExpirationTime()) {
            for (int i = options.firstMember(); i < options.endOfMembers(); i += 2) {
                hash.addSubkey(call.arg(i));
            }
            hash.announce(HASH_FIELD.expireEvent);
        }
        options.propagateWrite("HSETEX", call);
    }
}
