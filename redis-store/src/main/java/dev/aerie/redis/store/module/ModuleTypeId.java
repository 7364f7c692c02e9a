package dev.aerie.redis.store.module;

import dev.aerie.redis.api.type.TypeCodec;

/**
 * The id of a module type in RDB: a name of nine 6-bit characters, and a 10-bit encoding version.
 */
record ModuleTypeId(String name, int encodingVersion) {
    private static final String ALPHABET =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    private static final int NAME_LENGTH = 9;
    private static final int CHARACTER_BITS = 6;
    private static final int VERSION_BITS = 10;

    /** Shared by the types that have a {@code Codec}. The first two fields name module and type. */
    static final ModuleTypeId SHORT_FORM = new ModuleTypeId("AerieJava", 0);

    ModuleTypeId {
        if (name.length() != NAME_LENGTH
                || name.chars().anyMatch(each -> ALPHABET.indexOf(each) < 0)) {
            throw new IllegalArgumentException(
                    "The type name '%s' must have exactly 9 characters from A-Z, a-z, 0-9, '-' and '_'"
                            .formatted(name));
        }
        if (encodingVersion < 0 || encodingVersion > TypeCodec.MAX_ENCODING_VERSION) {
            throw new IllegalArgumentException(
                    "The encoding version of '%s' must be from 0 to %d, not %d"
                            .formatted(name, TypeCodec.MAX_ENCODING_VERSION, encodingVersion));
        }
    }

    static ModuleTypeId decode(long bits) {
        var name = new StringBuilder();
        for (int shift = Long.SIZE - CHARACTER_BITS;
                shift >= VERSION_BITS;
                shift -= CHARACTER_BITS) {
            name.append(ALPHABET.charAt((int) (bits >>> shift) & (ALPHABET.length() - 1)));
        }
        return new ModuleTypeId(name.toString(), (int) bits & TypeCodec.MAX_ENCODING_VERSION);
    }

    long encode() {
        long bits = 0;
        for (int i = 0; i < NAME_LENGTH; i++) {
            bits = bits << CHARACTER_BITS | ALPHABET.indexOf(name.charAt(i));
        }
        return bits << VERSION_BITS | encodingVersion;
    }
}
