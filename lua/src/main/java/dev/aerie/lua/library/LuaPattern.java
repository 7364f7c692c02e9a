package dev.aerie.lua.library;

import dev.aerie.lua.text.Ascii;
import dev.aerie.lua.text.CStrings;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * A compiled Lua pattern: a sequence of pattern items. A syntax error is compiled to an item too,
 * since Lua reports it only if matching reaches it.
 */
final class LuaPattern {
    static final int MAX_CAPTURES = 32;

    sealed interface Item {}

    /** Matches {@code min} to {@code max} characters of {@code set}; greedy unless {@code lazy}. */
    record Repeat(BitSet set, int min, int max, boolean lazy) implements Item {}

    /**
     * Records the current offset as a capture's start (even {@code slot}) or end (odd {@code
     * slot}).
     */
    record CaptureBoundary(int slot) implements Item {}

    record Balanced(char open, char close) implements Item {}

    record Frontier(BitSet set) implements Item {}

    record BackReference(int capture) implements Item {}

    record EndAnchor() implements Item {}

    record DeferredError(String message) implements Item {}

    enum Capture {
        TEXT,
        POSITION,
        UNFINISHED
    }

    private static final int ALPHABET_SIZE = 256;

    private final String source;
    private final String text;
    private final boolean allowsAnchor;
    private final boolean anchored;
    private final List<Capture> captures = new ArrayList<>();
    private final Item[] items;
    private int position;

    /** {@code allowsAnchor} is false for {@code gmatch}, where a leading caret is a literal. */
    LuaPattern(String source, boolean allowsAnchor) {
        this.source = source;
        this.allowsAnchor = allowsAnchor;
        text = CStrings.truncateAtNul(source);
        anchored = allowsAnchor && acceptChar('^');
        List<Item> parsed = new ArrayList<>();
        try {
            while (position < text.length()) {
                parsed.add(parseItem());
            }
        } catch (IllegalArgumentException error) {
            parsed.add(new DeferredError(String.valueOf(error.getMessage())));
        }
        items = parsed.toArray(new Item[0]);
    }

    boolean isCompiledFrom(String otherSource, boolean otherAllowsAnchor) {
        return allowsAnchor == otherAllowsAnchor && source.equals(otherSource);
    }

    boolean isAnchored() {
        return anchored;
    }

    Item[] getItems() {
        return items;
    }

    List<Capture> getCaptures() {
        return captures;
    }

    private int peek() {
        return position < text.length() ? text.charAt(position) : 0;
    }

    private boolean acceptChar(char expected) {
        boolean found = peek() == expected;
        position += found ? 1 : 0;
        return found;
    }

    private Item parseItem() {
        char first = text.charAt(position++);
        if (first == '(') {
            require(captures.size() < MAX_CAPTURES, "too many captures");
            captures.add(acceptChar(')') ? Capture.POSITION : Capture.UNFINISHED);
            return new CaptureBoundary(2 * (captures.size() - 1));
        }
        if (first == ')') {
            int capture = captures.lastIndexOf(Capture.UNFINISHED);
            require(capture >= 0, "invalid pattern capture");
            captures.set(capture, Capture.TEXT);
            return new CaptureBoundary(2 * capture + 1);
        }
        if (first == '$' && position == text.length()) {
            return new EndAnchor();
        }
        if (first == '%' && (peek() == 'b' || peek() == 'f' || Ascii.isDigit(peek()))) {
            return parseSpecialItem(text.charAt(position++));
        }
        BitSet set = parseCharacterClass(first);
        if (acceptChar('*') || acceptChar('-')) {
            return new Repeat(set, 0, Integer.MAX_VALUE, text.charAt(position - 1) == '-');
        }
        if (acceptChar('+')) {
            return new Repeat(set, 1, Integer.MAX_VALUE, false);
        }
        return new Repeat(set, acceptChar('?') ? 0 : 1, 1, false);
    }

    private Item parseSpecialItem(char kind) {
        if (kind == 'b') {
            require(position + 2 <= text.length(), "unbalanced pattern");
            position += 2;
            return new Balanced(text.charAt(position - 2), text.charAt(position - 1));
        }
        if (kind == 'f') {
            require(acceptChar('['), "missing '[' after '%f' in pattern");
            return new Frontier(parseSet());
        }
        int capture = kind - '1';
        require(
                capture >= 0
                        && capture < captures.size()
                        && captures.get(capture) != Capture.UNFINISHED,
                "invalid capture index");
        return new BackReference(capture);
    }

    private BitSet parseCharacterClass(char first) {
        if (first == '[') {
            return parseSet();
        }
        var set = new BitSet(ALPHABET_SIZE);
        if (first == '%') {
            require(position < text.length(), "malformed pattern (ends with '%')");
            addClass(set, text.charAt(position++));
        } else if (first == '.') {
            set.set(0, ALPHABET_SIZE);
        } else {
            set.set(first);
        }
        return set;
    }

    private BitSet parseSet() {
        boolean negated = acceptChar('^');
        int end = position;
        do { // the first member may be a closing bracket
            end += end < text.length() && text.charAt(end) == '%' ? 2 : 1;
            require(end < text.length(), "malformed pattern (missing ']')");
        } while (text.charAt(end) != ']');
        var set = new BitSet(ALPHABET_SIZE);
        while (position < end) {
            char member = text.charAt(position++);
            if (member == '%') {
                addClass(set, text.charAt(position++));
            } else if (position + 1 < end && acceptChar('-')) {
                set.set(member, Math.max(member, text.charAt(position++) + 1));
            } else {
                set.set(member);
            }
        }
        position = end + 1;
        if (negated) {
            set.flip(0, ALPHABET_SIZE);
        }
        return set;
    }

    private static void addClass(BitSet set, char name) {
        IntPredicate members =
                switch (Ascii.toLower(name)) {
                    case 'a' -> Ascii::isLetter;
                    case 'c' -> c -> c < ' ' || c == 127;
                    case 'd' -> Ascii::isDigit;
                    case 'l' -> Ascii::isLower;
                    case 'p' -> c -> c > ' ' && c < 127 && !Ascii.isLetter(c) && !Ascii.isDigit(c);
                    case 's' -> Ascii::isSpace;
                    case 'u' -> Ascii::isUpper;
                    case 'w' -> c -> Ascii.isLetter(c) || Ascii.isDigit(c);
                    case 'x' -> c -> Ascii.getDigitValue(c) < 16;
                    case 'z' -> c -> c == 0;
                    default -> null;
                };
        if (members == null) {
            set.set(name);
        } else {
            IntStream.range(0, ALPHABET_SIZE)
                    .filter(Ascii.isUpper(name) ? members.negate() : members)
                    .forEach(set::set);
        }
    }

    private static void require(boolean condition, String error) {
        if (!condition) {
            throw new IllegalArgumentException(error);
        }
    }
}
