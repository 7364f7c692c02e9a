package dev.aerie.redis.api;

/** The flags of a command, in the order of COMMAND INFO. */
public enum Flag {
    WRITE,
    READONLY,
    /** It may allocate memory, so it is rejected above {@code maxmemory}. */
    DENYOOM,
    ADMIN,
    PUBSUB,
    NOSCRIPT,
    BLOCKING,
    /** It runs while data is being loaded. */
    LOADING,
    /** It runs on a replica whose data is stale. */
    STALE,
    SKIP_MONITOR,
    SKIP_SLOWLOG,
    ASKING,
    /** It takes constant or logarithmic time. */
    FAST,
    NO_AUTH,
    /** It is not a write, but may be propagated. COMMAND INFO does not show this flag. */
    MAY_REPLICATE,
    NO_MANDATORY_KEYS,
    NO_ASYNC_LOADING,
    NO_MULTI,
    /** It runs while a script keeps the server busy. */
    ALLOW_BUSY,
    /** Only a primary or a replayed file can send it. To other clients it is unknown. */
    INTERNAL
}
