package dev.aerie.redis.commands.common;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.value.Value;

/** Sets and removes the TTL of a key, for EXPIRE, PERSIST and GETEX. */
public final class KeyExpiration {
    private KeyExpiration() {}

    /**
     * Sets the expiration time of an existing key, or deletes the key if that time is in the past.
     * Propagates the absolute time, since replicas run the command later.
     *
     * @param firstOption the index of the first argument to append to the propagated command
     */
    public static void expireAt(
            Value value, long expirationTime, Call call, Db db, int firstOption) {
        if (db.hasPassed(expirationTime)) {
            value.delete();
            value.announce(KeyEvent.DEL);
            call.propagateExpiry(value.key());
        } else {
            value.setDeadline(Math.max(0, expirationTime)); // a replayed -1 must not mean "none"
            value.announce(KeyEvent.EXPIRE);
            call.propagate("PEXPIREAT")
                    .add(value.key())
                    .add(expirationTime)
                    .add(call, firstOption, call.count());
        }
    }

    /** Removes the TTL, and returns whether the key had one. */
    public static boolean persist(Value value) {
        if (value.deadline() == NO_DEADLINE) {
            return false;
        }
        value.setDeadline(NO_DEADLINE);
        value.announce(KeyEvent.PERSIST);
        return true;
    }
}
