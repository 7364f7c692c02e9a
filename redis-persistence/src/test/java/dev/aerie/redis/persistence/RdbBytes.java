package dev.aerie.redis.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;

/** Builds RDB values independently of the server's encoders, to reproduce what others save. */
final class RdbBytes {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    RdbBytes addHex(String hex) {
        bytes.writeBytes(HexFormat.of().parseHex(hex.replace(" ", "")));
        return this;
    }

    /** Adds unsigned numbers in RDB's length encoding. */
    RdbBytes addLengths(long... lengths) {
        for (long length : lengths) {
            addHex(length >>> 6 == 0 ? "%02x".formatted(length) : "81%016x".formatted(length));
        }
        return this;
    }

    /** Adds the key of a stream node whose id is {@code millis}-0. */
    RdbBytes addNodeId(long millis) {
        return addHex("10 %016x %016x".formatted(millis, 0));
    }

    /**
     * Adds a listpack as an RDB string.
     *
     * @param shortBackLengths whether to omit the leading zero byte at a boundary size
     * @param elements each an {@code Integer} from 0 to 127, or a {@code String}
     */
    RdbBytes addListpack(boolean shortBackLengths, Object... elements) {
        var body = new ByteArrayOutputStream();
        for (Object element : elements) {
            int start = body.size();
            if (element instanceof String text) {
                writeText(text, body);
            } else {
                body.write((Integer) element);
            }
            writeBackLength(body.size() - start, shortBackLengths, body);
        }
        body.write(0xff);
        int totalBytes = 6 + body.size();
        addLengths(totalBytes);
        bytes.writeBytes(allocate(6).putInt(totalBytes).putShort((short) elements.length).array());
        bytes.writeBytes(body.toByteArray());
        return this;
    }

    /** Returns the bytes as a DUMP payload of RDB {@code version}, with a zero checksum. */
    byte[] toPayload(int version) {
        return allocate(bytes.size() + 10)
                .put(bytes.toByteArray())
                .putShort((short) version)
                .array();
    }

    /** Returns an RDB file of version 11 in which the bytes are the type and value of key "k". */
    byte[] toFile() {
        byte[] value = bytes.toByteArray();
        return allocate(value.length + 20)
                .put("REDIS0011".getBytes(ISO_8859_1))
                .put(new byte[] {value[0], 1, 'k'})
                .put(value, 1, value.length - 1)
                .put((byte) 0xff)
                .array();
    }

    private static void writeText(String text, ByteArrayOutputStream out) {
        if (text.length() < 64) {
            out.write(0x80 | text.length());
        } else {
            out.writeBytes(allocate(5).put((byte) 0xf0).putInt(text.length()).array());
        }
        out.writeBytes(text.getBytes(ISO_8859_1));
    }

    private static void writeBackLength(int length, boolean isShort, ByteArrayOutputStream out) {
        int significantBits = 32 - Integer.numberOfLeadingZeros(isShort ? length : length + 1);
        int width = length < 128 ? 1 : Math.ceilDiv(significantBits, 7);
        for (int group = width - 1; group >= 0; group--) {
            out.write((length >> (7 * group) & 0x7f) | (group == width - 1 ? 0 : 0x80));
        }
    }

    private static ByteBuffer allocate(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
