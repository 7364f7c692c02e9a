package dev.aerie.redis.cli;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.cli.ServerReply.Kind;
import dev.aerie.redis.protocol.InlineWords;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads RESP2 and RESP3 replies from a blocking stream. Memory grows with the bytes that arrive,
 * never with a length that is only announced.
 */
public final class ReplyParser {
    private static final int MAX_LINE_BYTES = 16 << 20;
    private static final int MAX_DEPTH = 1_024;
    private static final int VERBATIM_PREFIX_BYTES = "txt:".length();

    private final InputStream input;

    public ReplyParser(InputStream input) {
        this.input = new BufferedInputStream(input);
    }

    public ServerReply readReply() throws IOException {
        return readReply(0);
    }

    private ServerReply readReply(int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new ProtocolException("A reply is nested deeper than " + MAX_DEPTH + " levels");
        }
        int type = readByte();
        return switch (type) {
            case '+' -> createScalar(Kind.STATUS, readLine());
            case '-' -> createScalar(Kind.ERROR, readLine());
            case ':' -> createScalar(Kind.INTEGER, readLine());
            case ',' -> createScalar(Kind.DOUBLE, readLine());
            case '(' -> createScalar(Kind.BIG_NUMBER, readLine());
            case '#' -> createScalar(Kind.BOOLEAN, readLine());
            case '_' -> createScalar(Kind.NULL, readLine());
            case '$' -> readBulk(Kind.STRING);
            case '!' -> readBulk(Kind.ERROR);
            case '=' -> readBulk(Kind.VERBATIM);
            case '*' -> readAggregate(Kind.ARRAY, depth);
            case '~' -> readAggregate(Kind.SET, depth);
            case '>' -> readAggregate(Kind.PUSH, depth);
            case '%' -> readAggregate(Kind.MAP, depth);
            case '|' -> { // attributes annotate the reply that follows, and are not shown
                readAggregate(Kind.MAP, depth);
                yield readReply(depth + 1);
            }
            default ->
                    throw new ProtocolException(
                            "Protocol error, got "
                                    + InlineWords.quote(Bytes.of(new byte[] {(byte) type}))
                                    + " as reply type byte");
        };
    }

    private ServerReply readBulk(Kind kind) throws IOException {
        int length = readLength();
        if (length < 0) {
            return ServerReply.NULL;
        }
        Bytes content = Bytes.of(input.readNBytes(length));
        if (readByte() != '\r' || readByte() != '\n') {
            throw new ProtocolException("Expected CRLF after a string of " + length + " bytes");
        }
        return createScalar(
                kind,
                kind == Kind.VERBATIM
                        ? content.slice(Math.min(length, VERBATIM_PREFIX_BYTES), length)
                        : content);
    }

    private ServerReply readAggregate(Kind kind, int depth) throws IOException {
        long count = readLength();
        if (count < 0) {
            return ServerReply.NULL;
        }
        List<ServerReply> items = new ArrayList<>();
        while (items.size() < (kind == Kind.MAP ? 2 * count : count)) {
            items.add(readReply(depth + 1));
        }
        return new ServerReply(kind, Bytes.EMPTY, items);
    }

    private static ServerReply createScalar(Kind kind, Bytes content) {
        return new ServerReply(kind, content, List.of());
    }

    /** Returns -1 for RESP2's null. */
    private int readLength() throws IOException {
        Bytes digits = readLine();
        if (!Longs.isValid(digits)
                || Longs.parse(digits) < -1
                || Longs.parse(digits) > Integer.MAX_VALUE) {
            throw new ProtocolException("Expected a length from -1 to " + Integer.MAX_VALUE);
        }
        return (int) Longs.parse(digits);
    }

    private Bytes readLine() throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next; (next = readByte()) != '\r'; line.write(next)) {
            if (line.size() == MAX_LINE_BYTES) {
                throw new ProtocolException(
                        "A reply line is longer than " + MAX_LINE_BYTES + " bytes");
            }
        }
        if (readByte() != '\n') {
            throw new ProtocolException("Expected LF after CR");
        }
        return Bytes.of(line.toByteArray());
    }

    private int readByte() throws IOException {
        int next = input.read();
        if (next < 0) {
            throw new EOFException("Server closed the connection");
        }
        return next;
    }
}
