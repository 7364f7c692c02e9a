package dev.aerie.fuzz.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads seed inputs, and splits inputs into parts. Text is Latin-1: one character for each byte.
 */
public final class Inputs {
    /** Separates the parts of an input, such as two files or two reads from a socket. */
    private static final String SEPARATOR = "@@@";

    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:x(\\p{XDigit}{2})|([rn\\\\]))");
    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]|[\\\\<]");
    private static final Pattern ID = Pattern.compile("<([a-f])>");

    private Inputs() {}

    /**
     * The seeds in {@code seeds/NAME.txt}. Each is a line, in which {@code \r}, {@code \n}, {@code
     * \\} and {@code \xff} are escapes, and {@code <a>} is a node's id.
     */
    public static List<byte[]> seeds(String name) throws IOException {
        return lines(name + ".txt").stream().map(Inputs::unescape).toList();
    }

    public static List<String> lines(String file) throws IOException {
        return resource("/seeds/" + file).lines().filter(line -> !line.isEmpty()).toList();
    }

    public static String resource(String path) throws IOException {
        try (InputStream in = Inputs.class.getResourceAsStream(path)) {
            return text(in.readAllBytes());
        }
    }

    private static byte[] unescape(String line) {
        String withIds = ID.matcher(line).replaceAll(id -> id.group(1).repeat(40));
        return bytes(ESCAPE.matcher(withIds).replaceAll(Inputs::decodeEscape));
    }

    /** The line that would be this seed. */
    public static String escape(byte[] input) {
        return UNPRINTABLE
                .matcher(text(input))
                .replaceAll(found ->
                        "\\\\x" + HexFormat.of().toHexDigits((byte) found.group().charAt(0)));
    }

    private static String decodeEscape(MatchResult escape) {
        return Matcher.quoteReplacement(
                escape.group(1) == null
                        ? escape.group().translateEscapes()
                        : Character.toString(HexFormat.fromHexDigits(escape.group(1))));
    }

    public static List<byte[]> split(byte[] input) {
        return Arrays.stream(text(input).split(SEPARATOR, -1)).map(Inputs::bytes).toList();
    }

    /** At least this many parts, of which the last ones may be empty. */
    public static List<byte[]> split(byte[] input, int count) {
        List<byte[]> parts = new ArrayList<>(split(input));
        while (parts.size() < count) {
            parts.add(new byte[0]);
        }
        return parts;
    }

    /** The input that has these parts. */
    public static byte[] join(byte[]... parts) {
        return bytes(String.join(SEPARATOR, Arrays.stream(parts).map(Inputs::text).toList()));
    }

    public static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    public static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
