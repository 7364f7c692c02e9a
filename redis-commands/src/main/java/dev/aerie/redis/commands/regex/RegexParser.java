package dev.aerie.redis.commands.regex;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.commands.regex.RegexNode.Alternation;
import dev.aerie.redis.commands.regex.RegexNode.Assertion;
import dev.aerie.redis.commands.regex.RegexNode.ByteSet;
import dev.aerie.redis.commands.regex.RegexNode.Repetition;
import dev.aerie.redis.commands.regex.RegexNode.Sequence;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;

/**
 * Parses POSIX extended regular expressions over bytes, with the escapes and inline flags that
 * Redis accepts, and rejects them with its error texts.
 */
final class RegexParser {
    private static final int END = -1;
    private static final int MAX_REPETITIONS = 255;
    private static final int MAX_DEPTH = 250;
    private static final int MAX_WIDE_HEX_DIGITS = 8;
    private static final RegexNode EMPTY = new Sequence(List.of());

    private final String pattern;
    private int position;
    private int openGroupCount;
    private int depth;
    private boolean ignoresCase;

    /** Whether anchors match at line breaks, and the dot does not. */
    private boolean isMultiline;

    private int groupCount;
    private int highestBackReference = -1;

    RegexParser(Bytes pattern, boolean ignoresCase) {
        this.pattern = pattern.toLatin1();
        this.ignoresCase = ignoresCase;
    }

    static CommandException createError(String cause) {
        return Errors.of("invalid regular expression: " + cause);
    }

    RegexNode parse() {
        if (pattern.isEmpty()) {
            throw Errors.of("regular expression is empty");
        }
        RegexNode root = parseAlternation();
        if (highestBackReference > groupCount) {
            throw createError("Invalid back reference");
        }
        if (highestBackReference >= 0) {
            throw Errors.of("regular expression backreferences are not supported");
        }
        return root;
    }

    private RegexNode parseAlternation() {
        if (++depth > MAX_DEPTH) {
            throw createError("Groups are nested more than " + MAX_DEPTH + " deep");
        }
        var choices = new ArrayList<RegexNode>();
        do {
            var parts = new ArrayList<RegexNode>();
            while (peek(0) != END && peek(0) != '|' && (peek(0) != ')' || openGroupCount == 0)) {
                parts.add(parseRepetitions(parseAtom()));
            }
            choices.add(new Sequence(parts));
        } while (skip("|"));
        depth--;
        return choices.size() == 1 ? choices.getFirst() : new Alternation(choices);
    }

    private RegexNode parseRepetitions(RegexNode atom) {
        RegexNode node = atom;
        while (isRepetitionOperator(peek(0))) {
            node =
                    switch (pattern.charAt(position++)) {
                        case '*' -> new Repetition(node, 0, Repetition.UNBOUNDED);
                        case '+' -> new Repetition(node, 1, Repetition.UNBOUNDED);
                        case '?' -> new Repetition(node, 0, 1);
                        default -> parseBounds(node);
                    };
            // Laziness does not change whether a text matches.
            if (!skip("?") && (peek(0) == '*' || peek(0) == '+')) {
                throw createError("Invalid use of repetition operators");
            }
        }
        return node;
    }

    private static boolean isRepetitionOperator(int symbol) {
        return symbol == '*' || symbol == '+' || symbol == '?' || symbol == '{';
    }

    private RegexNode parseBounds(RegexNode operand) {
        int start = position;
        int minCount = parseCount();
        int maxCount = skip(",") ? parseCount() : minCount;

        if (maxCount >= 0 && minCount > maxCount) {
            throw createError("Invalid contents of {}");
        }
        if (Math.max(minCount, maxCount) > MAX_REPETITIONS) {
            throw createError("Maximum repetition in {} larger than " + MAX_REPETITIONS);
        }
        if (peek(0) == END) {
            throw createError("Missing '}'");
        }
        if (position == start || !skip("}")) {
            throw createError("Invalid contents of {}");
        }
        return minCount < 0 && maxCount < 0
                ? operand
                : new Repetition(operand, Math.max(minCount, 0), maxCount);
    }

    /** Returns -1 if there is no digit. */
    private int parseCount() {
        int count = -1;
        for (; peek(0) >= '0' && peek(0) <= '9'; position++) {
            count = Math.clamp(Math.max(count, 0) * 10L + peek(0) - '0', 0, Integer.MAX_VALUE);
        }
        return count;
    }

    private RegexNode parseAtom() {
        if (isRepetitionOperator(peek(0))) {
            return EMPTY;
        }
        if (skip("\\Q")) {
            var literals = new ArrayList<RegexNode>();
            while (peek(0) != END && !skip("\\E")) {
                literals.add(createLiteral(pattern.charAt(position++), ignoresCase));
            }
            // As in Redis, an operator after the quotation repeats nothing.
            return new Sequence(List.of(new Sequence(literals), parseRepetitions(EMPTY)));
        }
        char symbol = pattern.charAt(position++);
        return switch (symbol) {
            case '(' -> {
                if (skip("?")) {
                    yield parseFlags();
                }
                groupCount++;
                yield parseGroup();
            }
            case '[' -> parseBracket();
            case '\\' -> parseEscape();
            case '.' -> createComplement(new BitSet());
            case '^' -> isMultiline ? Assertion.LINE_START : Assertion.TEXT_START;
            case '$' -> isMultiline ? Assertion.LINE_END : Assertion.TEXT_END;
            default -> createLiteral(symbol, ignoresCase);
        };
    }

    private RegexNode parseGroup() {
        openGroupCount++;
        RegexNode content = parseAlternation();
        openGroupCount--;
        if (!skip(")")) {
            throw createError("Missing ')'");
        }
        return content;
    }

    /** Parses what follows {@code (?}: flags for a group, or for the rest of the enclosing one. */
    private RegexNode parseFlags() {
        boolean outerIgnoresCase = ignoresCase;
        boolean outerIsMultiline = isMultiline;
        boolean isEnabled = true;
        while (peek(0) != END && "inrU-".indexOf(peek(0)) >= 0) {
            switch (pattern.charAt(position++)) {
                case 'i' -> ignoresCase = isEnabled;
                case 'n' -> isMultiline = isEnabled;
                case '-' -> isEnabled = false;
                default -> {} // associativity and greediness do not change whether a text matches
            }
        }
        if (skip("#") && pattern.indexOf(')', position) >= 0) {
            position = pattern.indexOf(')', position);
        } else if (pattern.charAt(position - 1) == '#' || (peek(0) != ':' && peek(0) != ')')) {
            throw createError("Invalid regexp");
        }
        RegexNode content = pattern.charAt(position++) == ':' ? parseGroup() : parseAlternation();
        ignoresCase = outerIgnoresCase;
        isMultiline = outerIsMultiline;
        return content;
    }

    private RegexNode parseEscape() {
        if (peek(0) == END) {
            throw createError("Trailing backslash");
        }
        char symbol = pattern.charAt(position++);
        return switch (symbol) {
            case 'd', 's', 'w' -> new ByteSet(ByteClasses.createByEscape(symbol));
            case 'D', 'S', 'W' -> createComplement(ByteClasses.createByEscape(symbol | 0x20));
            case 'a', 'e', 'f', 'n', 'r', 't' ->
                    createLiteral("\7\33\f\n\r\t".charAt("aefnrt".indexOf(symbol)), false);
            case 'b' -> Assertion.WORD_BOUNDARY;
            case 'B' -> Assertion.NOT_WORD_BOUNDARY;
            case '<' -> Assertion.WORD_START;
            case '>' -> Assertion.WORD_END;
            case 'x' -> createLiteral(parseHexCode(), false);
            case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9' -> {
                highestBackReference = Math.max(highestBackReference, symbol - '0');
                yield EMPTY;
            }
            default -> createLiteral(symbol, false);
        };
    }

    private long parseHexCode() {
        boolean isBraced = skip("{");
        long code = 0;
        for (int count = isBraced ? MAX_WIDE_HEX_DIGITS : 2;
                count > 0 && HexFormat.isHexDigit(peek(0));
                count--) {
            code = code * 16 + HexFormat.fromHexDigit(pattern.charAt(position++));
        }
        if (isBraced && !skip("}")) {
            throw createError("Missing '}'");
        }
        return code;
    }

    private RegexNode parseBracket() {
        boolean isNegated = skip("^");
        var members = new BitSet(ByteClasses.BYTE_COUNT);
        for (int start = position; position == start || !skip("]"); ) {
            parseBracketItem(members, position == start);
        }
        if (ignoresCase) {
            ByteClasses.addOtherCase(members);
        }
        return isNegated ? createComplement(members) : new ByteSet(members);
    }

    private void parseBracketItem(BitSet members, boolean isFirst) {
        if (peek(0) == END) {
            throw createError("Missing ']'");
        }
        if (peek(1) == '-' && peek(2) != END && peek(2) != ']') {
            if (peek(0) > peek(2)) {
                throw createError("Invalid character range");
            }
            members.set(peek(0), peek(2) + 1);
            position += 3;
        } else if (skip("[.") || skip("[=")) {
            throw createError("Unknown collating element");
        } else if (skip("[:")) {
            int end = pattern.indexOf(":]", position);
            BitSet named =
                    end < 0 ? null : ByteClasses.createByName(pattern.substring(position, end));
            if (named == null) {
                throw createError("Unknown character class name");
            }
            members.or(named);
            position = end + 2;
        } else if (peek(0) == '-' && !isFirst && peek(1) != ']' && peek(1) != END) {
            throw createError("Invalid character range");
        } else {
            members.set(pattern.charAt(position++));
        }
    }

    private RegexNode createComplement(BitSet members) {
        if (isMultiline) {
            members.set('\n');
        }
        members.flip(0, ByteClasses.BYTE_COUNT);
        return new ByteSet(members);
    }

    /** A {@code code} above 255 matches nothing. */
    private static RegexNode createLiteral(long code, boolean ignoresCase) {
        var members = new BitSet(ByteClasses.BYTE_COUNT);
        if (code < ByteClasses.BYTE_COUNT) {
            members.set((int) code);
        }
        if (ignoresCase) {
            ByteClasses.addOtherCase(members);
        }
        return new ByteSet(members);
    }

    private int peek(int distance) {
        return position + distance < pattern.length() ? pattern.charAt(position + distance) : END;
    }

    private boolean skip(String expected) {
        boolean isPresent = pattern.startsWith(expected, position);
        position += isPresent ? expected.length() : 0;
        return isPresent;
    }
}
