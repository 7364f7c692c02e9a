package dev.aerie.redis.store.module;

import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;

/** The codes of Redis's module RDB encoding. */
final class ModuleRdbCodes {
    /** The type byte of Redis 4.0's release candidates, whose fields have no tags. */
    static final int TYPE_MODULE_PRE_GA = 6;

    static final int TYPE_MODULE = 7;
    static final int OPCODE_MODULE_AUX = 247;

    /** Only in Redis's flavour. */
    static final int OPCODE_KEY_METADATA = 243;

    // The tag before each field. Redis defines 1 for signed numbers, but saves them as unsigned.
    static final int END = 0;
    static final int SIGNED = 1;
    static final int UNSIGNED = 2;
    static final int FLOAT = 3;
    static final int DOUBLE = 4;
    static final int STRING = 5;

    private ModuleRdbCodes() {}

    /** Returns the first field of an auxiliary record at {@code position}. */
    static int encodePosition(AuxiliaryData.Position position) {
        return position == AuxiliaryData.Position.BEFORE_KEYS ? 1 : 2;
    }

    static AuxiliaryData.Position decodePosition(long code) {
        if (code != 1 && code != 2) {
            throw new RdbException(
                    "Module auxiliary record: expected position 1 or 2, got " + code);
        }
        return code == 1 ? AuxiliaryData.Position.BEFORE_KEYS : AuxiliaryData.Position.AFTER_KEYS;
    }

    /**
     * Skips a field, or returns false at the end tag. An error message starts with {@code subject}.
     */
    static boolean skipField(RdbInput in, String subject) {
        long tag = in.readLength();
        switch (Math.clamp(tag, -1, STRING + 1)) {
            case END -> {}
            case SIGNED, UNSIGNED -> in.readLength();
            case FLOAT -> in.readFixed(Float.BYTES);
            case DOUBLE -> in.readFixed(Double.BYTES);
            case STRING -> in.skipString();
            default -> throw new RdbException(subject + ": unknown opcode " + tag);
        }
        return tag != END;
    }

    static void checkTag(int expectedTag, long actualTag) {
        if (actualTag != expectedTag) {
            throw new RdbException(
                    "Module value: expected opcode %s, got %s"
                            .formatted(describeTag(expectedTag), describeTag(actualTag)));
        }
    }

    private static String describeTag(long tag) {
        return tag
                + switch (Math.clamp(tag, -1, STRING + 1)) {
                    case END -> " (end)";
                    case UNSIGNED -> " (integer)";
                    case FLOAT -> " (float)";
                    case DOUBLE -> " (double)";
                    case STRING -> " (string)";
                    default -> "";
                };
    }
}
