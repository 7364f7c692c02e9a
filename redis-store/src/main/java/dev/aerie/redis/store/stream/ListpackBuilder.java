package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.rdb.RdbException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Builds a listpack on the heap, in the canonical encodings that the store requires. */
final class ListpackBuilder {
    private static final int MAX_BYTES = 1 << 30;
    private static final int HEADER_BYTES = Integer.BYTES + Short.BYTES;

    private final BytesBuilder bytes = new BytesBuilder();
    private int elementCount;

    ListpackBuilder() {
        bytes.extend(HEADER_BYTES);
    }

    void addText(Bytes text) {
        if (Longs.isValid(text)) {
            addInteger(Longs.parse(text));
            return;
        }
        int start = bytes.length();
        int length = text.length();
        if (length < 1 << 6) {
            bytes.append((byte) (0x80 | length));
        } else if (length < 1 << 12) {
            bytes.append((byte) (0xe0 | length >> Byte.SIZE)).append((byte) length);
        } else {
            appendFixed(0xf0, length, Integer.BYTES);
        }
        bytes.append(text);
        finishElement(start);
    }

    void addInteger(long number) {
        int start = bytes.length();
        int width = ListpackReader.getIntegerBytes(number) - 1;
        switch (width) {
            case 0 -> bytes.append((byte) number);
            case 1 -> appendFixed(0xc0 | ((int) number >> Byte.SIZE & 0x1f), number, width);
            case Long.BYTES -> appendFixed(0xf4, number, width);
            default -> appendFixed(0xef + width, number, width);
        }
        finishElement(start);
    }

    Bytes build() {
        bytes.append((byte) 0xff);
        ByteBuffer.wrap(bytes.array())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(bytes.length())
                .putShort((short) Math.min(elementCount, Listpacks.UNKNOWN_COUNT));
        return bytes;
    }

    private void appendFixed(int encoding, long number, int width) {
        bytes.append((byte) encoding);
        for (int i = 0; i < width; i++) {
            bytes.append((byte) (number >> (i * Byte.SIZE)));
        }
    }

    private void finishElement(int start) {
        int length = bytes.length() - start;
        int width = ListpackReader.getBackLengthBytes(length);
        for (int index = 0; index < width; index++) {
            bytes.append((byte) ListpackReader.getBackLengthByte(length, width, index));
        }
        elementCount++;
        RdbException.check(bytes.length() < MAX_BYTES, "A listpack is longer than 1 GB");
    }
}
