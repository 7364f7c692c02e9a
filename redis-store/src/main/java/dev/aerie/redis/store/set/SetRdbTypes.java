package dev.aerie.redis.store.set;

import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbVersions;

/** The RDB types of a set. */
final class SetRdbTypes {
    static final int SET = 2;
    static final int INTSET = 11;
    static final int LISTPACK = 20;
    static final int LISTPACK_EX = 34;
    static final int METADATA = 35;

    private SetRdbTypes() {}

    static boolean contains(int code, RdbFlavour flavour) {
        return switch (code) {
            case SET, INTSET, LISTPACK -> true;
            case LISTPACK_EX, METADATA -> flavour == RdbFlavour.REDIS;
            default -> false;
        };
    }

    /** Returns the lowest RDB version that can hold a set. Valkey has no member expiration. */
    static int getVersion(boolean hasMemberExpiration) {
        return hasMemberExpiration ? RdbVersions.SET_MEMBER_EXPIRATION : RdbFlavour.COMMON_VERSION;
    }
}
