package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.Ascii;
import org.jspecify.annotations.Nullable;

/** The pattern-matching functions of the string library: find, match, gmatch and gsub. */
final class PatternFunctions {
    private static final String MAGIC_CHARACTERS = "^$*+?.([%-";
    private static final int CACHED_PATTERNS = 64;
    private static final int MAX_CACHED_LENGTH = 256;
    private static final long BYTES_PER_ITEM = 100;

    /**
     * A plain search scans for a prefix of at most this length, which bounds its work per charged
     * step.
     */
    private static final int SEARCH_PREFIX_LENGTH = 16;

    private final LuaState lua;
    private final @Nullable LuaPattern[] cache = new LuaPattern[CACHED_PATTERNS];

    PatternFunctions(LuaState lua) {
        this.lua = lua;
    }

    private LuaPattern compilePattern(String source, boolean allowsAnchor) {
        int slot = source.hashCode() & (CACHED_PATTERNS - 1);
        LuaPattern pattern = cache[slot];
        if (pattern == null || !pattern.isCompiledFrom(source, allowsAnchor)) {
            lua.reserveMemory(BYTES_PER_ITEM * source.length());
            pattern = new LuaPattern(source, allowsAnchor);
            cache[slot] = source.length() <= MAX_CACHED_LENGTH ? pattern : null;
        }
        return pattern;
    }

    @Nullable Object find(Arguments arguments) {
        String subject = arguments.checkString(1);
        String needle = arguments.checkString(2);
        int from = StringLibrary.toStartOffset(arguments.optLong(3, 1), subject);
        if (Values.isTruthy(arguments.get(4)) || isPlain(needle)) {
            int matchOffset = indexOf(subject, needle, from);
            return matchOffset < 0
                    ? null
                    : Values.of(matchOffset + 1.0, (double) (matchOffset + needle.length()));
        }
        var matcher = new PatternMatcher(lua, compilePattern(needle, true), subject);
        return matcher.find(from)
                ? Values.appendResults(
                        Values.of(matcher.getStart() + 1.0, (double) matcher.getEnd()),
                        matcher.getExplicitCaptures())
                : null;
    }

    private static boolean isPlain(String pattern) {
        for (int i = 0; i < pattern.length() && pattern.charAt(i) != 0; i++) {
            if (MAGIC_CHARACTERS.indexOf(pattern.charAt(i)) >= 0) {
                return false;
            }
        }
        return true;
    }

    private int indexOf(String subject, String needle, int from) {
        String prefix = needle.substring(0, Math.min(needle.length(), SEARCH_PREFIX_LENGTH));
        for (int offset = from; ; offset++) {
            int matchOffset = subject.indexOf(prefix, offset);
            lua.chargeSteps(
                    ((matchOffset < 0 ? subject.length() : matchOffset) - offset + needle.length())
                            / SEARCH_PREFIX_LENGTH);
            if (matchOffset < 0 || subject.startsWith(needle, matchOffset)) {
                return matchOffset;
            }
            offset = matchOffset;
        }
    }

    @Nullable Object match(Arguments arguments) {
        String subject = arguments.checkString(1);
        var matcher =
                new PatternMatcher(lua, compilePattern(arguments.checkString(2), true), subject);
        return matcher.find(StringLibrary.toStartOffset(arguments.optLong(3, 1), subject))
                ? matcher.getCaptures()
                : null;
    }

    Builtin gmatch(Arguments arguments) {
        String subject = arguments.checkString(1);
        var matcher =
                new PatternMatcher(lua, compilePattern(arguments.checkString(2), false), subject);
        return new Builtin(
                new Builtin.Body() {
                    private int from;

                    @Override
                    public Object apply(Arguments ignored) {
                        if (!matcher.find(from)) {
                            return Values.NONE;
                        }
                        from = Math.max(matcher.getEnd(), matcher.getStart() + 1);
                        return matcher.getCaptures();
                    }
                });
    }

    Object gsub(Arguments arguments) {
        String subject = arguments.checkString(1);
        LuaPattern pattern = compilePattern(arguments.checkString(2), true);
        int limit =
                Math.min(
                        arguments.optInt(4, Integer.MAX_VALUE),
                        pattern.isAnchored() ? 1 : Integer.MAX_VALUE);
        Object replacement = arguments.get(3);
        String template = Values.coerceToString(replacement);
        if (template == null
                && !(replacement instanceof LuaTable || replacement instanceof LuaFunction)) {
            throw LuaError.badArgument(3, "string/function/table expected");
        }
        var matcher = new PatternMatcher(lua, pattern, subject);
        var out = new ByteStringBuilder(lua);
        int copiedLength = 0;
        int count = 0;
        for (int from = 0; count < limit && matcher.find(from); count++) {
            out.append(subject, copiedLength, matcher.getStart());
            if (template != null) {
                expandTemplate(template, matcher, out);
            } else {
                out.append(lookUpReplacement(replacement, matcher));
            }
            copiedLength = matcher.getEnd();
            from = Math.max(copiedLength, matcher.getStart() + 1);
        }
        return Values.of(
                out.append(subject, copiedLength, subject.length()).toString(), (double) count);
    }

    private void expandTemplate(String template, PatternMatcher matcher, ByteStringBuilder out) {
        lua.chargeSteps(template.length());
        for (int i = 0; i < template.length(); i++) {
            char character = template.charAt(i);
            if (character != '%') {
                out.append(character);
                continue;
            }
            char escaped = ++i < template.length() ? template.charAt(i) : 0;
            if (Ascii.isDigit(escaped)) {
                out.append(
                        escaped == '0'
                                ? matcher.getMatchedText()
                                : Values.toDisplayString(matcher.getCapture(escaped - '1')));
            } else {
                out.append(escaped);
            }
        }
    }

    private String lookUpReplacement(@Nullable Object replacement, PatternMatcher matcher) {
        Object value =
                replacement instanceof LuaFunction
                        ? Values.getFirstResult(lua.call(replacement, matcher.getCaptures()))
                        : indexTable(replacement, matcher.getCapture(0));
        String text =
                Values.isTruthy(value) ? Values.coerceToString(value) : matcher.getMatchedText();
        if (text == null) {
            throw LuaError.atCurrentLevel(
                    "invalid replacement value (a " + Values.getTypeName(value) + ")");
        }
        return text;
    }

    private @Nullable Object indexTable(@Nullable Object table, Object key) {
        try {
            return lua.getVm().getOperations().getTable(table, key);
        } catch (LuaError error) {
            throw error.unwindNativeFrame();
        }
    }
}
