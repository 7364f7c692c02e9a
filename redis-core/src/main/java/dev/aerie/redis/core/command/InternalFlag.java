package dev.aerie.redis.core.command;

/**
 * What the server's own code must know about particular commands. Unlike {@link
 * dev.aerie.redis.api.Flag}, these are not part of the API and do not show in COMMAND INFO. A
 * subcommand inherits those of its container.
 */
public enum InternalFlag {
    /** A RESP2 client may call it while it has subscriptions. */
    ALLOW_SUBSCRIBER,
    /** It runs at once for a client in MULTI. */
    NOT_QUEUED,
    BEGINS_TRANSACTION,
    EXECUTES_TRANSACTION,
    SELECTS_DATABASE,
    /** It updates the access time of its keys even under CLIENT NO-TOUCH. */
    ALWAYS_TOUCHES,
    /** It does not count as the next command, to which CLIENT CACHING applies. */
    KEEPS_CACHING_CHOICE,
    /** Its first argument is a channel. */
    PUBLISHES,
    /** Each of its arguments is a channel. */
    SUBSCRIBES_TO_CHANNELS,
    /** Each of its arguments is a pattern of channels. */
    SUBSCRIBES_TO_PATTERNS,
    /** Health checks call it, so it fails while writes to the disk do. */
    HEALTH_CHECK,
    /** Its arguments from the third on are pairs of a setting's name and value. */
    CHANGES_SETTINGS,
    /** In a replication stream it is addressed to the replica's link, and is not executed. */
    REPLICATION_CONTROL,
    /** In the stream of a slot migration it is addressed to the import, and is not executed. */
    SLOT_SYNC_CONTROL,
    /** It lets the client's next command use a slot that is being imported. */
    ENABLES_ASKING,
    /** It runs on either node of a slot that is being moved. */
    MIGRATES_KEYS,
    /** It has a key spec of unknown position, so its key finder may miss keys. This is derived. */
    HAS_UNKNOWN_KEYS;

    int getMask() {
        return 1 << ordinal();
    }
}
