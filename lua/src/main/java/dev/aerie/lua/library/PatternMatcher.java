package dev.aerie.lua.library;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.state.LuaState;
import java.util.Arrays;
import java.util.BitSet;

/**
 * A non-recursive backtracking matcher for one pattern and subject. It charges its steps to the
 * budget, so that the host can interrupt catastrophic backtracking.
 */
final class PatternMatcher {
    private static final int FAILED = -1;

    private final LuaState lua;
    private final LuaPattern pattern;
    private final LuaPattern.Item[] items;
    private final String subject;

    /** The start offset of each item's match, followed by the end offset of the whole match. */
    private final int[] itemOffsets;

    private final int[] captureOffsets;

    PatternMatcher(LuaState lua, LuaPattern pattern, String subject) {
        this.lua = lua;
        this.pattern = pattern;
        this.subject = subject;
        items = pattern.getItems();
        itemOffsets = new int[items.length + 1];
        captureOffsets = new int[2 * pattern.getCaptures().size()];
    }

    /** Searches for a match at offset {@code from} or, unless the pattern is anchored, after it. */
    boolean find(int from) {
        int last = pattern.isAnchored() ? Math.min(from, subject.length()) : subject.length();
        for (int offset = from; offset <= last; offset++) {
            if (matchesAt(offset)) {
                return true;
            }
        }
        return false;
    }

    int getStart() {
        return itemOffsets[0];
    }

    int getEnd() {
        return itemOffsets[items.length];
    }

    private boolean matchesAt(int offset) {
        itemOffsets[0] = offset;
        for (int item = 0; item < items.length; ) {
            lua.chargeSteps(1);
            int end = matchItem(items[item], itemOffsets[item]);
            while (end == FAILED) {
                if (--item < 0) {
                    return false;
                }
                end =
                        items[item] instanceof LuaPattern.Repeat repeat
                                ? backtrackItem(repeat, itemOffsets[item], itemOffsets[item + 1])
                                : FAILED;
            }
            itemOffsets[++item] = end;
        }
        return true;
    }

    /**
     * Returns the end offset of the preferred match of {@code item} at {@code from}, or {@link
     * #FAILED}.
     */
    private int matchItem(LuaPattern.Item item, int from) {
        if (item instanceof LuaPattern.Repeat repeat) {
            return repeat.lazy() ? from : matchGreedy(repeat, from);
        }
        return switch (item) {
            case LuaPattern.CaptureBoundary(int slot) -> {
                captureOffsets[slot] = from;
                yield from;
            }
            case LuaPattern.EndAnchor() -> from == subject.length() ? from : FAILED;
            case LuaPattern.Frontier(BitSet set) ->
                    !set.get(getCharOrNul(from - 1)) && set.get(getCharOrNul(from)) ? from : FAILED;
            case LuaPattern.Balanced(char open, char close) -> matchBalanced(open, close, from);
            case LuaPattern.BackReference(int capture) -> matchBackReference(capture, from);
            case LuaPattern.DeferredError(String message) -> throw LuaError.atCurrentLevel(message);
            case LuaPattern.Repeat _ -> throw new AssertionError();
        };
    }

    /**
     * Returns the next end offset to try for {@code repeat} after {@code end} failed, or {@link
     * #FAILED}.
     */
    private int backtrackItem(LuaPattern.Repeat repeat, int from, int end) {
        if (repeat.lazy()) {
            return end < subject.length() && repeat.set().get(subject.charAt(end))
                    ? end + 1
                    : FAILED;
        }
        return end - from > repeat.min() ? end - 1 : FAILED;
    }

    private int matchGreedy(LuaPattern.Repeat repeat, int from) {
        int limit = from + Math.min(repeat.max(), subject.length() - from);
        int end = from;
        while (end < limit && repeat.set().get(subject.charAt(end))) {
            end++;
        }
        lua.chargeSteps(end - from);
        return end - from >= repeat.min() ? end : FAILED;
    }

    private int getCharOrNul(int offset) {
        return offset >= 0 && offset < subject.length() ? subject.charAt(offset) : 0;
    }

    private int matchBalanced(char open, char close, int from) {
        if (getCharOrNul(from) != open) {
            return FAILED;
        }
        int depth = 1;
        int end = from + 1;
        for (; depth > 0 && end < subject.length(); end++) {
            char character = subject.charAt(end);
            depth += character == close ? -1 : character == open ? 1 : 0;
        }
        lua.chargeSteps(end - from);
        return depth == 0 ? end : FAILED;
    }

    private int matchBackReference(int capture, int from) {
        if (pattern.getCaptures().get(capture) == LuaPattern.Capture.POSITION) {
            return FAILED;
        }
        int length = captureOffsets[2 * capture + 1] - captureOffsets[2 * capture];
        lua.chargeSteps(length);
        return subject.regionMatches(from, subject, captureOffsets[2 * capture], length)
                ? from + length
                : FAILED;
    }

    String getMatchedText() {
        return subject.substring(getStart(), getEnd());
    }

    /**
     * Returns the capture at the 0-based {@code index}. If the pattern has none, capture 0 is the
     * whole match.
     */
    Object getCapture(int index) {
        if (index >= pattern.getCaptures().size()) {
            if (index > 0) {
                throw LuaError.atCurrentLevel("invalid capture index");
            }
            return getMatchedText();
        }
        return switch (pattern.getCaptures().get(index)) {
            case TEXT ->
                    subject.substring(captureOffsets[2 * index], captureOffsets[2 * index + 1]);
            case POSITION -> captureOffsets[2 * index] + 1.0;
            case UNFINISHED -> throw LuaError.atCurrentLevel("unfinished capture");
        };
    }

    Object[] getExplicitCaptures() {
        var values = new Object[pattern.getCaptures().size()];
        Arrays.setAll(values, this::getCapture);
        return values;
    }

    /** Returns the captures or, if the pattern has none, the whole match. */
    Object[] getCaptures() {
        return pattern.getCaptures().isEmpty()
                ? new Object[] {getMatchedText()}
                : getExplicitCaptures();
    }
}
