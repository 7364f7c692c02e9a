package dev.aerie.redis.api.bytes;

import java.util.Objects;

/** A reusable view of any range of any array, for loops that must not allocate. */
public final class BytesView extends Bytes {
    public BytesView() {}

    public Bytes wrap(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        point(array, offset, length);
        return this;
    }

    /** Points at the part of {@code bytes} that starts at {@code from}. */
    public Bytes wrapFrom(Bytes bytes, int from) {
        return wrap(bytes.array(), bytes.offset() + from, bytes.length() - from);
    }
}
