package dev.aerie.redis.protocol;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits a line into words as Redis does, for inline requests and configuration files. */
public final class InlineWords {
    private static final int UNBALANCED = -1;

    private static final String ESCAPED = "\\\"\n\r\t\007\b";
    private static final String ESCAPES = "\\\"nrtab";

    private InlineWords() {}

    /** Returns {@code word} in double quotes, as printable ASCII that {@link #split} reads back. */
    public static String quote(Bytes word) {
        return appendQuoted(word, new BytesBuilder()).toLatin1();
    }

    /** Appends what {@link #quote} returns to {@code text}, and returns that. */
    public static BytesBuilder appendQuoted(Bytes word, BytesBuilder text) {
        text.append((byte) '"');
        for (int i = 0; i < word.length(); i++) {
            byte symbol = word.byteAt(i);
            int escapeIndex = ESCAPED.indexOf(symbol);
            if (escapeIndex >= 0) {
                text.append((byte) '\\').append((byte) ESCAPES.charAt(escapeIndex));
            } else if (symbol >= ' ' && symbol <= '~') {
                text.append(symbol);
            } else {
                text.append("\\x" + HexFormat.of().toHexDigits(symbol));
            }
        }
        return text.append((byte) '"');
    }

    /** The words, or null if a quote is not closed or is followed by more than white space. */
    public static @Nullable List<byte[]> split(byte[] line, int from, int to) {
        List<byte[]> words = new ArrayList<>();
        var word = new ByteArrayOutputStream();
        int position = from;
        while (position < to) {
            if (isSpace(line[position])) {
                position++;
                continue;
            }
            word.reset();
            while (position < to && !isSpace(line[position])) {
                byte symbol = line[position++];
                if (symbol != '"' && symbol != '\'') {
                    word.write(symbol);
                } else if ((position = readQuoted(line, position, to, symbol, word)) == UNBALANCED
                        || (position < to && !isSpace(line[position]))) {
                    return null;
                }
            }
            words.add(word.toByteArray());
        }
        return words;
    }

    /** Returns the position after the closing quote. */
    private static int readQuoted(
            byte[] line, int from, int to, byte quote, ByteArrayOutputStream word) {
        for (int position = from; position < to; position++) {
            if (line[position] == quote) {
                return position + 1;
            }
            if (line[position] != '\\'
                    || position + 1 == to
                    || (quote == '\'' && line[position + 1] != '\'')) {
                word.write(line[position]);
            } else if (line[++position] == 'x'
                    && position + 2 < to
                    && HexFormat.isHexDigit(line[position + 1])
                    && HexFormat.isHexDigit(line[position + 2])) {
                word.write(
                        HexFormat.fromHexDigit(line[position + 1]) * 16
                                + HexFormat.fromHexDigit(line[position + 2]));
                position += 2;
            } else {
                word.write(unescape(line[position]));
            }
        }
        return UNBALANCED;
    }

    private static int unescape(byte letter) {
        int escapeIndex = ESCAPES.indexOf(letter);
        return escapeIndex < 0 ? letter : ESCAPED.charAt(escapeIndex);
    }

    private static boolean isSpace(byte symbol) {
        return symbol == ' ' || (symbol >= '\t' && symbol <= '\r');
    }
}
