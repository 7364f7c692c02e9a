package dev.aerie.redis.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.aerie.redis.api.bytes.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * One reply as it was sent. Two frames are equal only if their bytes were. It is read here rather
 * than by the server's own code, so that a fault there cannot hide itself.
 *
 * @param type the first byte, such as {@code $}
 * @param bytes a string's content, or else the rest of the first line; empty for a null
 * @param items an aggregate's elements; a map's keys and values alternate
 * @param isNull whether it is RESP3's null, or a RESP2 string or array of length -1
 */
public record Frame(char type, Bytes bytes, List<Frame> items, boolean isNull) {
    public Frame(char type, Bytes bytes, List<Frame> items) {
        this(type, bytes, items, type == '_');
    }

    public static Frame read(InputStream in) throws IOException {
        char type = (char) readByte(in);
        Bytes line = readLine(in);
        if ("+-:,(#_".indexOf(type) >= 0) {
            return new Frame(type, line, List.of());
        }
        if ("$=!*~>%".indexOf(type) < 0 || !line.toLatin1().matches("-1|0|[1-9][0-9]*")) {
            throw new AssertionError("not a reply: " + quote(Bytes.of(type + line.toLatin1())));
        }
        int size = Integer.parseInt(line.toLatin1());
        if (size < 0) {
            return new Frame(type, Bytes.EMPTY, List.of(), true);
        }
        if ("$=!".indexOf(type) >= 0) {
            Bytes content = Bytes.of(in.readNBytes(size));
            if (!readLine(in).isEmpty()) {
                throw new AssertionError("a string is longer than its stated " + size + " bytes");
            }
            return new Frame(type, content, List.of());
        }
        var items = new ArrayList<Frame>();
        while (items.size() < (type == '%' ? 2 * size : size)) {
            items.add(read(in));
        }
        return new Frame(type, line, items);
    }

    private static Bytes readLine(InputStream in) throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next; (next = readByte(in)) != '\r'; ) {
            line.write(next);
        }
        if (readByte(in) != '\n') {
            throw new AssertionError("a line has a lone CR after " + line.toString(ISO_8859_1));
        }
        return Bytes.of(line.toByteArray());
    }

    private static int readByte(InputStream in) throws IOException {
        int next = in.read();
        if (next < 0) {
            throw new EOFException("the server closed the connection");
        }
        return next;
    }

    public boolean isError() {
        return type == '-' || type == '!';
    }

    public boolean isAggregate() {
        return !isNull && "*~>%".indexOf(type) >= 0;
    }

    /** The content in UTF-8, without the format of a verbatim string. */
    public String text() {
        if (isNull() || isAggregate()) {
            throw new AssertionError("expected text, but got " + this);
        }
        return bytes.toString().substring(type == '=' ? "txt:".length() : 0);
    }

    public long asLong() {
        return Long.parseLong(text());
    }

    public Frame item(int index) {
        return items.get(index);
    }

    /** The text of each element. */
    public List<String> texts() {
        return items.stream().map(Frame::text).toList();
    }

    /** The value after this name, in a map or in the flat array that RESP2 makes of one. */
    public Frame field(String name) {
        for (int i = 0; i + 1 < items.size(); i += 2) {
            if (Bytes.of(name).equals(item(i).bytes)) {
                return item(i + 1);
            }
        }
        throw new AssertionError("no " + name + " in " + this);
    }

    /** The bytes in double quotes, with escapes that redis-cli reads. */
    public static String quote(Bytes bytes) {
        var quoted = new StringBuilder("\"");
        for (char c : bytes.toLatin1().toCharArray()) {
            boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            quoted.append(plain ? String.valueOf(c) : "\\x%02x".formatted((int) c));
        }
        return quoted.append('"').toString();
    }

    @Override
    public String toString() {
        if (isAggregate()) {
            return items.stream().map(Frame::toString).collect(joining(", ", type + "[", "]"));
        }
        return type
                + (isNull && type != '_' ? "-1" : type == '$' ? quote(bytes) : bytes.toLatin1());
    }
}
