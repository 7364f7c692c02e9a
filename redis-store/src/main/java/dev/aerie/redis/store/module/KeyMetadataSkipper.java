package dev.aerie.redis.store.module;

import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;

/**
 * Skips the metadata that Redis modules attach to a key, if its class allows that.
 *
 * <p>The record is a count of classes. Each has a 32-bit little-endian specification (four 6-bit
 * characters, a 5-bit version and 3 flags), and then tagged fields up to an end tag.
 */
final class KeyMetadataSkipper implements ValueDecoder.RecordDecoder {
    private static final int FLAG_ALLOW_IGNORE = 1;
    private static final int NAME_SHIFT = 8;
    private static final int NAME_LENGTH = 4;
    private static final int CHARACTER_BITS = 6;
    private static final String ALPHABET =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";

    private long remainingClasses;
    private boolean isInsideClass;

    KeyMetadataSkipper(RdbInput in) {
        remainingClasses = in.readCount();
    }

    @Override
    public boolean decodeStep(RdbInput in) {
        if (isInsideClass) {
            isInsideClass = ModuleRdbCodes.skipField(in, "Key metadata");
        } else if (remainingClasses > 0) {
            int specification = (int) in.readFixed(Integer.BYTES);
            if ((specification & FLAG_ALLOW_IGNORE) == 0) {
                throw RdbException.forUnsupportedData(
                        "A key has the module metadata class '" + decodeName(specification) + "'");
            }
            remainingClasses--;
            isInsideClass = true;
        }
        return !isInsideClass && remainingClasses == 0;
    }

    private static String decodeName(int specification) {
        var name = new StringBuilder();
        for (int index = NAME_LENGTH - 1; index >= 0; index--) {
            int shift = NAME_SHIFT + index * CHARACTER_BITS;
            name.append(ALPHABET.charAt((specification >>> shift) & (ALPHABET.length() - 1)));
        }
        return name.toString();
    }
}
