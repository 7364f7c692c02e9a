package dev.aerie.modules.search.text;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;

/** Converts UTF-8 to lower case, one code point at a time. Invalid sequences stay as they are. */
public final class CaseFolding {
    private CaseFolding() {}

    public static Bytes toLowerCase(Bytes text) {
        return appendLowerCase(text, new BytesBuilder());
    }

    /** Appends {@code text} in lower case to {@code target}, and returns that. */
    public static BytesBuilder appendLowerCase(Bytes text, BytesBuilder target) {
        if (!isAscii(text)) {
            String decoded = text.toString();
            if (Bytes.of(decoded).equals(text)) {
                int[] codePoints = decoded.codePoints().map(Character::toLowerCase).toArray();
                return target.append(new String(codePoints, 0, codePoints.length));
            }
        }
        int start = target.extend(text.length());
        byte[] source = text.array();
        byte[] array = target.array();
        for (int i = 0; i < text.length(); i++) {
            byte symbol = source[text.offset() + i];
            array[start + i] =
                    symbol >= 'A' && symbol <= 'Z' ? (byte) (symbol + ('a' - 'A')) : symbol;
        }
        return target;
    }

    public static boolean isAscii(Bytes text) {
        byte[] array = text.array();
        int bits = 0;
        for (int i = text.offset(); i < text.offset() + text.length(); i++) {
            bits |= array[i];
        }
        return bits >= 0;
    }
}
