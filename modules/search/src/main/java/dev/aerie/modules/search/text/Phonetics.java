package dev.aerie.modules.search.text;

import dev.aerie.redis.api.bytes.Bytes;
import org.apache.commons.codec.language.DoubleMetaphone;
import org.jspecify.annotations.Nullable;

/** Encodes how a word sounds. */
public final class Phonetics {
    private static final DoubleMetaphone ENCODER = new DoubleMetaphone();

    private Phonetics() {}

    /** Returns the primary Double Metaphone code of {@code word}, or null if it has none. */
    public static @Nullable Bytes encode(Bytes word) {
        String code = ENCODER.doubleMetaphone(word.toString());
        return code == null || code.isEmpty() ? null : Bytes.of(code);
    }
}
