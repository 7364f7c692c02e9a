package dev.aerie.lua.syntax;

import org.jspecify.annotations.Nullable;

/**
 * Interns the names and string literals of source code, since tables compare keys by identity
 * first. A direct-mapped cache avoids allocating a substring for frequent names.
 */
final class StringInterner {
    private static final int MAX_CACHED_LENGTH = 32;

    /** Unsynchronized: the data race is benign, since strings are immutable. */
    private static final @Nullable String[] CACHE = new String[1024];

    private StringInterner() {}

    static String intern(String text) {
        return intern(text, 0, text.length());
    }

    static String intern(String source, int start, int end) {
        int length = end - start;
        if (length > MAX_CACHED_LENGTH) {
            return source.substring(start, end).intern();
        }
        int hash = 0;
        for (int i = start; i < end; i++) {
            hash = 31 * hash + source.charAt(i);
        }
        int slot = Math.floorMod(hash, CACHE.length);
        String interned = CACHE[slot];
        if (interned == null
                || interned.length() != length
                || !source.startsWith(interned, start)) {
            interned = source.substring(start, end).intern();
            CACHE[slot] = interned;
        }
        return interned;
    }
}
