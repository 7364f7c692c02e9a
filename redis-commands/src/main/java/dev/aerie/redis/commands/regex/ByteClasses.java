package dev.aerie.redis.commands.regex;

import java.util.BitSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The named classes of bytes, as in the C locale. */
final class ByteClasses {
    static final int BYTE_COUNT = 256;

    /** Each value is pairs of the first and the last byte of a range. */
    private static final Map<String, String> RANGES =
            Map.ofEntries(
                    Map.entry("alnum", "09AZaz"),
                    Map.entry("alpha", "AZaz"),
                    Map.entry("ascii", "\0\177"),
                    Map.entry("blank", "\t\t  "),
                    Map.entry("cntrl", "\0\37\177\177"),
                    Map.entry("digit", "09"),
                    Map.entry("graph", "!~"),
                    Map.entry("lower", "az"),
                    Map.entry("print", " ~"),
                    Map.entry("punct", "!/:@[`{~"),
                    Map.entry("space", "\t\r  "),
                    Map.entry("upper", "AZ"),
                    Map.entry("xdigit", "09AFaf"));

    private static final BitSet WORD = createFromRanges("09AZ__az");

    private ByteClasses() {}

    /** Returns a new set of the POSIX class {@code name}, or null if there is none. */
    static @Nullable BitSet createByName(String name) {
        String ranges = RANGES.get(name);
        return ranges == null ? null : createFromRanges(ranges);
    }

    /** Returns a new set for the escape {@code \d}, {@code \s} or {@code \w}. */
    static BitSet createByEscape(int letter) {
        return letter == 'w'
                ? (BitSet) WORD.clone()
                : createFromRanges(letter == 'd' ? "09" : "\t\r  ");
    }

    static boolean isWordByte(int symbol) {
        return WORD.get(symbol);
    }

    /** Adds the other case of each ASCII letter in {@code members}. */
    static void addOtherCase(BitSet members) {
        for (int upper = 'A'; upper <= 'Z'; upper++) {
            if (members.get(upper) || members.get(upper | 0x20)) {
                members.set(upper);
                members.set(upper | 0x20);
            }
        }
    }

    private static BitSet createFromRanges(String ranges) {
        var members = new BitSet(BYTE_COUNT);
        for (int i = 0; i < ranges.length(); i += 2) {
            members.set(ranges.charAt(i), ranges.charAt(i + 1) + 1);
        }
        return members;
    }
}
