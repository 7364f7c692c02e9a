package dev.aerie.redis.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.protocol.InlineWords;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/**
 * Splits configuration lines into words, and formats them. A line is held in Latin-1, with one
 * character for each byte, so that a comment in any encoding is preserved.
 */
public final class ConfigText {
    /** UTF-8's byte-order mark. Files that were joined have one in the middle too. */
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    private ConfigText() {}

    public static List<String> splitLines(byte[] content) {
        return new String(content, ISO_8859_1).lines().toList();
    }

    /** The line's words; none for a comment. Throws {@link SettingException} if it is malformed. */
    public static List<String> splitWords(String line) {
        String text = line.substring(line.startsWith(BYTE_ORDER_MARK) ? 3 : 0).strip();
        if (text.startsWith("#")) {
            return List.of();
        }
        if (text.indexOf('\0') >= 0) {
            throw new SettingException("the line holds a NUL byte; save the file as UTF-8");
        }
        byte[] bytes = text.getBytes(ISO_8859_1);
        List<byte[]> split = InlineWords.split(bytes, 0, bytes.length);
        if (split == null) {
            throw new SettingException("Unbalanced quotes in configuration line");
        }
        List<String> words = new ArrayList<>();
        for (byte[] word : split) {
            words.add(decode(word));
        }
        return words;
    }

    /** Strict, since replacing bad bytes would make different passwords equal. */
    static String decode(byte[] word) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(word)).toString();
        } catch (CharacterCodingException _) {
            throw new SettingException("argument must be text in UTF-8");
        }
    }

    /** The line that {@link #splitWords} reads as this directive. */
    public static String formatLine(String name, List<String> arguments) {
        var line = new StringJoiner(" ").add(name);
        arguments.forEach(argument -> line.add(quote(asBytes(argument))));
        return line.toString();
    }

    /** The text with one character for each byte of its UTF-8. */
    public static String asBytes(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    private static String quote(String word) {
        if (!word.isEmpty() && word.chars().allMatch(ConfigText::isPlain)) {
            return word;
        }
        var quoted = new StringBuilder("\"");
        for (int i = 0; i < word.length(); i++) {
            char character = word.charAt(i);
            if (character == '"' || character == '\\') {
                quoted.append('\\').append(character);
            } else if (character < ' ' || character == 0x7f) {
                quoted.append("\\x").append(HexFormat.of().toHexDigits((byte) character));
            } else {
                quoted.append(character);
            }
        }
        return quoted.append('"').toString();
    }

    private static boolean isPlain(int character) {
        return character > ' ' && character < 0x7f && "\"'\\".indexOf(character) < 0;
    }
}
