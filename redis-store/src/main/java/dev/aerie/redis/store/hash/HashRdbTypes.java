package dev.aerie.redis.store.hash;

import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbVersions;

/** The RDB types of a hash. */
final class HashRdbTypes {
    static final int HASH = 4;
    static final int ZIPMAP = 9;
    static final int ZIPLIST = 13;
    static final int LISTPACK = 16;

    /** Valkey's hash with field TTLs. Redis 7.4's release candidates gave it another layout. */
    static final int METADATA_PRE_GA = 22;

    static final int LISTPACK_EX_PRE_GA = 23;
    static final int METADATA = 24;
    static final int LISTPACK_EX = 25;

    // A template hash has its field names in a DUMP payload, and refers to a record in a file.
    static final int TEMPLATE_LISTPACK = 29;
    static final int TEMPLATE_LISTPACK_REFERENCE = 30;
    static final int TEMPLATE_ARRAY = 31;
    static final int TEMPLATE_ARRAY_REFERENCE = 32;
    static final int TEMPLATE_OPCODE = 242;

    // The formats of the field names in a payload.
    static final int NAMES_AS_LISTPACK = 0;
    static final int NAMES_AS_STRINGS = 1;

    private HashRdbTypes() {}

    static boolean isTemplate(int rdbType) {
        return rdbType >= TEMPLATE_LISTPACK && rdbType <= TEMPLATE_ARRAY_REFERENCE;
    }

    static boolean contains(int code, RdbFlavour flavour) {
        return switch (code) {
            case HASH, ZIPMAP, ZIPLIST, LISTPACK, METADATA_PRE_GA -> true;
            case LISTPACK_EX_PRE_GA, METADATA, LISTPACK_EX, TEMPLATE_OPCODE ->
                    flavour == RdbFlavour.REDIS;
            default -> isTemplate(code) && flavour == RdbFlavour.REDIS;
        };
    }

    /** Returns the lowest RDB version of {@code flavour} that can hold a hash. */
    static int getVersion(RdbFlavour flavour, boolean hasFieldExpiration) {
        if (!hasFieldExpiration) {
            return RdbFlavour.COMMON_VERSION;
        }
        return flavour == RdbFlavour.REDIS
                ? RdbVersions.HASH_FIELD_EXPIRATION
                : RdbVersions.VALKEY_HASH_FIELD_EXPIRATION;
    }
}
