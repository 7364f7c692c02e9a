package dev.aerie.lua.text;

/** Reproduces the NUL termination of C strings, which PUC Lua exposes in some functions. */
public final class CStrings {
    private CStrings() {}

    /** Returns the part of {@code text} before its first NUL byte. */
    public static String truncateAtNul(String text) {
        int nulIndex = text.indexOf(0);
        return nulIndex < 0 ? text : text.substring(0, nulIndex);
    }
}
