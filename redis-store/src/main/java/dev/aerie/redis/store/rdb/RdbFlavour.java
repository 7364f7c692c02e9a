package dev.aerie.redis.store.rdb;

/** The two dialects of the RDB format. They assign different meanings to the types after 21. */
public enum RdbFlavour {
    REDIS(17),
    VALKEY(81);

    /** The latest version that both dialects read, and the lowest that this server writes. */
    public static final int COMMON_VERSION = 11;

    private static final int FIRST_VALKEY_VERSION = 80;

    private final int latestVersion;

    RdbFlavour(int latestVersion) {
        this.latestVersion = latestVersion;
    }

    /** Returns whether {@code version} is at most the latest supported one of its dialect. */
    public static boolean isKnown(int version) {
        return version <= ofVersion(version).latestVersion;
    }

    public static RdbFlavour ofVersion(int version) {
        return version >= FIRST_VALKEY_VERSION ? VALKEY : REDIS;
    }
}
