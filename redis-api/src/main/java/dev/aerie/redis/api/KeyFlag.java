package dev.aerie.redis.api;

/**
 * How a command uses a key. The first four flags are access modes; ACL checks read the next four.
 */
public enum KeyFlag {
    RO,
    RW,
    OW,
    RM,
    ACCESS,
    UPDATE,
    INSERT,
    DELETE,
    /** The argument is routed like a key but is not one, such as a shard channel. */
    NOT_KEY,
    /** The spec may miss some keys; the command's {@link KeyFinder} has them all. */
    INCOMPLETE,
    /** The flags depend on the options; the command's {@link KeyFinder} has the exact ones. */
    VARIABLE_FLAGS
}
