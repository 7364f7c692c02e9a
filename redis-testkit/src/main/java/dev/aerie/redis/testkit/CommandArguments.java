package dev.aerie.redis.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.regex.Matcher.quoteReplacement;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Converts the command lines and Java values of a test to command arguments. */
public final class CommandArguments {
    private static final Pattern ARGUMENT =
            Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"|'([^']*)'|\\S+", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|(.))");

    private CommandArguments() {}

    /**
     * Splits a line at its spaces, as redis-cli does. Single quotes hold text as it is; double
     * quotes also take {@code \n}, {@code \r}, {@code \t} and {@code \xff}.
     */
    public static List<Bytes> split(String line) {
        var arguments = new ArrayList<Bytes>();
        for (var argument = ARGUMENT.matcher(Bytes.of(line).toLatin1()); argument.find(); ) {
            String plain = argument.group(2) != null ? argument.group(2) : argument.group();
            arguments.add(latin1(argument.group(1) != null ? unescape(argument.group(1)) : plain));
        }
        return arguments;
    }

    /** A byte array or {@link Bytes} as it is, and anything else as its text in UTF-8. */
    public static Bytes of(Object argument) {
        return switch (argument) {
            case byte[] array -> Bytes.of(array);
            case Bytes bytes -> bytes;
            default -> Bytes.of(argument.toString());
        };
    }

    /** One byte for each character. */
    public static Bytes latin1(String text) {
        return Bytes.of(text.getBytes(ISO_8859_1));
    }

    /** Replaces the escapes that double quotes allow. */
    public static String unescape(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(escape -> quoteReplacement("" + decodeEscape(escape)));
    }

    private static char decodeEscape(MatchResult escape) {
        if (escape.group(1) != null) {
            return (char) Integer.parseInt(escape.group(1), 16);
        }
        return switch (escape.group(2)) {
            case "n" -> '\n';
            case "r" -> '\r';
            case "t" -> '\t';
            default -> escape.group(2).charAt(0);
        };
    }
}
