package dev.aerie.redis.commands.bitmap;

/** The operations of BITOP. */
enum BitOperation {
    AND,
    OR,
    XOR,
    NOT,
    /** In the first source and in no other. */
    DIFF,
    /** Not in the first source, but in another. */
    DIFF1,
    /** In the first source and in another. */
    ANDOR,
    /** In exactly one source. */
    ONE
}
