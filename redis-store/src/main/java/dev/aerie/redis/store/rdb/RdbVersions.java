package dev.aerie.redis.store.rdb;

/**
 * The RDB versions after {@link RdbFlavour#COMMON_VERSION}, named by what each one added.
 *
 * <p>A value that only Redis's flavour can hold reports its Redis version for both flavours. The
 * file or payload that contains it is then written in Redis's flavour.
 */
public final class RdbVersions {
    /** Redis 7.4. */
    public static final int HASH_FIELD_EXPIRATION = 12;

    /** Redis 8.6. */
    public static final int STREAM_IDEMPOTENCE = 13;

    /** Redis 8.8. */
    public static final int STREAM_NACK = 14;

    /** Redis 8.8. */
    public static final int ARRAY = 14;

    /** Redis 8.10. */
    public static final int HASH_TEMPLATE = 15;

    /** No release ends at this version: Redis 8.12 is the first to read it. */
    public static final int KEY_NO_EVICT = 16;

    /** Redis 8.12. */
    public static final int COMPRESSED_BITMAP = 17;

    /** Redis 8.12. */
    public static final int SET_MEMBER_EXPIRATION = 17;

    /** Valkey 9.0. */
    public static final int VALKEY_HASH_FIELD_EXPIRATION = 80;

    /** Valkey 9.2. */
    public static final int VALKEY_INLINE_COMMAND = 81;

    private RdbVersions() {}

    /**
     * Returns the lowest version that holds data of both versions. Redis's flavour can hold all
     * that this server writes in Valkey's, so it takes precedence.
     */
    public static int combine(int first, int second) {
        int lower = Math.min(first, second);
        int higher = Math.max(first, second);
        boolean flavoursConflict =
                lower > RdbFlavour.COMMON_VERSION
                        && RdbFlavour.ofVersion(lower) != RdbFlavour.ofVersion(higher);
        return flavoursConflict ? lower : higher;
    }
}
