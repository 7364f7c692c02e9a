package dev.aerie.modules.search.expression;

import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.ArrayList;
import java.util.BitSet;

/** The string functions of the expression language. Lengths and offsets count bytes. */
final class StringFunctions {
    /** Without it, each nested or repeated {@code format} could multiply a string's length. */
    static final int MAX_FORMATTED_BYTES = 1 << 20;

    private static final int MAX_SPLIT_PARTS = 1_024;

    private StringFunctions() {}

    /** Toggles the case of the ASCII letters from {@code first} to {@code last}. */
    static PropertyValue convertCase(PropertyValue value, char first, char last) {
        if (!(value.unwrap() instanceof PropertyValue.Text(Bytes text))) {
            return PropertyValue.Null.INSTANCE;
        }
        byte[] bytes = text.toArray();
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] >= first && bytes[i] <= last) {
                bytes[i] ^= 0x20;
            }
        }
        return PropertyValue.of(Bytes.of(bytes));
    }

    /** A negative offset counts from the end, and a negative length omits that many bytes there. */
    static PropertyValue getSubstring(FunctionArguments arguments) {
        Bytes text = arguments.evaluateText(0);
        long offset = (int) arguments.evaluateNumber(1);
        long length = (int) arguments.evaluateNumber(2);
        int from = Math.clamp(offset < 0 ? text.length() + offset : offset, 0, text.length());
        int to =
                Math.clamp(
                        length < 0 ? text.length() + length : from + length, from, text.length());
        return PropertyValue.of(text.slice(from, to).copy());
    }

    static PropertyValue toNumber(FunctionArguments arguments) {
        PropertyValue value = arguments.evaluate(0);
        if (!value.isNumeric()) {
            throw SearchError.PARSE_ARGS.create(
                    "to_number: cannot convert string '%.128s'"
                            .formatted(value.toText().toLatin1()));
        }
        return PropertyValue.of(value.toNumber());
    }

    static PropertyValue startsWith(FunctionArguments arguments) {
        Bytes text = arguments.evaluateText(0);
        Bytes prefix = arguments.evaluateText(1);
        return PropertyValue.of(
                text.length() >= prefix.length() && text.slice(0, prefix.length()).equals(prefix));
    }

    /** Counts overlapping occurrences in linear time (Knuth-Morris-Pratt). */
    static PropertyValue countOccurrences(FunctionArguments arguments) {
        Bytes text = arguments.evaluateText(0);
        Bytes pattern = arguments.evaluateText(1);
        if (pattern.isEmpty()) {
            return PropertyValue.of(text.length() + 1);
        }
        var borders = new int[pattern.length()];
        for (int i = 1; i < borders.length; i++) {
            borders[i] = extendMatch(pattern, borders, borders[i - 1], pattern.byteAt(i));
        }
        int count = 0;
        int matched = 0;
        for (int i = 0; i < text.length(); i++) {
            matched = extendMatch(pattern, borders, matched, text.byteAt(i));
            if (matched == borders.length) {
                count++;
                matched = borders[matched - 1];
            }
        }
        return PropertyValue.of(count);
    }

    private static int extendMatch(Bytes pattern, int[] borders, int matched, byte next) {
        int length = matched;
        while (length > 0 && pattern.byteAt(length) != next) {
            length = borders[length - 1];
        }
        return pattern.byteAt(length) == next ? length + 1 : 0;
    }

    static PropertyValue format(FunctionArguments arguments) {
        Bytes pattern = arguments.evaluateText(0);
        var result = new BytesBuilder();
        int argumentIndex = 1;
        for (int i = 0; i < pattern.length(); i++) {
            if (pattern.byteAt(i) != '%') {
                result.append(pattern.byteAt(i));
            } else if (++i == pattern.length()) {
                throw SearchError.PARSE_ARGS.create("Bad format string!");
            } else if (pattern.byteAt(i) == '%') {
                result.append((byte) '%');
            } else if (argumentIndex == arguments.getCount()) {
                throw SearchError.PARSE_ARGS.create("Not enough arguments for format");
            } else if (pattern.byteAt(i) != 's') {
                throw SearchError.PARSE_ARGS.create("Unknown format specifier passed");
            } else {
                PropertyValue value = arguments.evaluate(argumentIndex++);
                result.append(value.isNull() ? Bytes.of("(null)") : value.toText());
            }
            if (result.length() > MAX_FORMATTED_BYTES) {
                throw SearchError.LIMIT_OVER.create(
                        "The result of format is longer than " + MAX_FORMATTED_BYTES + " bytes");
            }
        }
        return PropertyValue.of(result.copy());
    }

    /** Splits at any byte of argument 1, and strips the bytes of argument 2 from each part. */
    static PropertyValue split(FunctionArguments arguments) {
        Bytes text = arguments.evaluateText(0);
        BitSet separators =
                toByteSet(arguments.getCount() > 1 ? arguments.evaluateText(1) : Bytes.of(","));
        BitSet stripped =
                toByteSet(arguments.getCount() > 2 ? arguments.evaluateText(2) : Bytes.of(" "));
        var parts = new ArrayList<PropertyValue>();
        int from = 0;
        for (int end = 0; end <= text.length(); end++) {
            if (end < text.length() && !separators.get(text.byteAt(end) & 0xFF)) {
                continue;
            }
            int to = end;
            while (from < to && stripped.get(text.byteAt(from) & 0xFF)) {
                from++;
            }
            while (from < to && stripped.get(text.byteAt(to - 1) & 0xFF)) {
                to--;
            }
            if (from < to) {
                if (parts.size() == MAX_SPLIT_PARTS) {
                    throw SearchError.LIMIT_OVER.create(
                            "The result of split has more than " + MAX_SPLIT_PARTS + " parts");
                }
                parts.add(PropertyValue.of(text.slice(from, to).copy()));
            }
            from = end + 1;
        }
        return new PropertyValue.Sequence(parts);
    }

    private static BitSet toByteSet(Bytes members) {
        var set = new BitSet(256);
        for (int i = 0; i < members.length(); i++) {
            set.set(members.byteAt(i) & 0xFF);
        }
        return set;
    }
}
