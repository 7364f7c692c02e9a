package dev.aerie.redis.store.string;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.StringValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.Encoding;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a string. It is stored inline in its record, or in a separate block once renaming the
 * key or setting a TTL would copy too much.
 */
final class StringView extends ValueView implements StringValue {
    private static final int MAX_INLINE_BYTES = 16 * 1024;

    private final StoreContext context;
    private final Memory memory;
    private final InlineEncoding inlineEncoding;
    private final InlineEncoding editedInlineEncoding;
    private final LargeStringEncoding largeStrings;
    private final OffHeapBytes offHeapBytes;
    private final BytesBuilder scratch = new BytesBuilder();

    StringView(
            KeyHandle handle,
            StoreContext context,
            InlineEncoding inlineEncoding,
            InlineEncoding editedInlineEncoding,
            LargeStringEncoding largeStrings) {
        super(handle, Type.STRING);
        this.context = context;
        this.memory = context.memory();
        this.inlineEncoding = inlineEncoding;
        this.editedInlineEncoding = editedInlineEncoding;
        this.largeStrings = largeStrings;
        this.offHeapBytes = new OffHeapBytes(memory);
    }

    @Override
    public int length() {
        Encoding encoding = checkedEncoding();
        return encoding == null
                ? 0
                : encoding == largeStrings ? largeStrings.length(handle.body()) : handle.length();
    }

    /** The address of a range, which must lie within the string. */
    private long address(int from, int count) {
        Objects.checkFromIndexSize(from, count, length());
        return from
                + (handle.encoding() == largeStrings
                        ? largeStrings.content(handle.body())
                        : handle.address());
    }

    @Override
    public void copyTo(int from, byte[] target, int targetOffset, int count) {
        if (count != 0) {
            memory.read(address(from, count), target, targetOffset, count);
        }
    }

    @Override
    public @Nullable Loan lend() {
        return checkedEncoding() == largeStrings ? largeStrings.pin(handle.body()) : null;
    }

    @Override
    public ByteSource range(int from, int count) {
        return count == 0 ? Bytes.EMPTY : offHeapBytes.wrap(address(from, count), count);
    }

    @Override
    public Bytes bytes() {
        handle.reserveHeapCopy(length());
        return scratch.clear().append(this);
    }

    @Override
    public byte byteAt(int index) {
        return memory.getByte(address(index, 1));
    }

    @Override
    public long longAt(int index) {
        return memory.getLong(address(index, Long.BYTES));
    }

    @Override
    public long asLong() {
        if (!exists()) {
            return 0;
        }
        if (length() > Longs.MAX_BYTES) {
            throw Errors.notAnInteger();
        }
        long number = Longs.parse(bytes());
        if (!Longs.isValid(scratch, number)) {
            throw Errors.notAnInteger();
        }
        return number;
    }

    @Override
    public void set(Bytes content, long expirationTime) {
        Type<?> formerType = type();
        store(content, expirationTime);
        handle.publishOverwriteByString(formerType);
    }

    private void store(Bytes content, long expirationTime) {
        if (content.length() <= MAX_INLINE_BYTES) {
            memory.write(handle.replace(inlineEncoding, content.length(), expirationTime), content);
        } else {
            setLargeString(content, expirationTime);
        }
    }

    private void setLargeString(Bytes content, long expirationTime) {
        handle.preserveForSnapshot(); // may freeze the string, which rules out overwriting it
        boolean inPlace =
                handle.encoding() == largeStrings
                        && largeStrings.canOverwrite(handle.body(), content.length());
        handle.reserve(inPlace ? 0 : content.length());
        handle.beforeWrite();
        if (inPlace) {
            largeStrings.overwrite(handle.body(), content);
            if (expirationTime != deadline()) {
                setDeadline(expirationTime);
            }
        } else {
            long body = largeStrings.create(content.length());
            memory.write(largeStrings.content(body), content);
            memory.putLong(handle.replace(largeStrings, Long.BYTES, expirationTime), body);
        }
    }

    @Override
    public void set(Bytes content) {
        store(content, deadline());
    }

    @Override
    public void setLong(long number) {
        set(scratch.clear().appendLong(number));
    }

    @Override
    public void growTo(long length) {
        if (length > length() || !exists()) {
            edit(length, 0);
        }
    }

    @Override
    public void padTo(long length) {
        if (length > length() || !exists()) {
            edit(length, 0, LargeStringEncoding.MAX_CAPACITY);
        }
    }

    @Override
    public void write(long offset, Bytes content) {
        memory.write(edit(offset, content.length()), content);
    }

    @Override
    public void writeByte(long offset, byte value) {
        memory.putByte(edit(offset, 1), value);
    }

    private long edit(long offset, int count) {
        return edit(offset, count, context.maxStringBytes());
    }

    /** Makes a range writable, padding with zeros up to its start, and returns its address. */
    private long edit(long offset, int count, long maxLength) {
        int oldLength = length();
        if (offset < 0 || (offset > oldLength - count && offset > maxLength - count)) {
            throw Errors.of("string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        int newLength = Math.max(oldLength, (int) offset + count);
        long content =
                handle.encoding() == largeStrings || newLength > MAX_INLINE_BYTES
                        ? editLargeString(oldLength, newLength, (int) offset, count)
                        : editInline(oldLength, newLength);
        if (offset > oldLength) {
            memory.fill(content + oldLength, offset - oldLength, 0);
        }
        return content + offset;
    }

    private long editInline(int oldLength, int newLength) {
        if (!exists()) {
            return handle.convert(editedInlineEncoding, newLength);
        }
        if (handle.encoding() == inlineEncoding) {
            handle.runUncounted(() -> handle.changeEncoding(editedInlineEncoding));
        }
        return handle.splice(oldLength, 0, newLength - oldLength);
    }

    private long editLargeString(int oldLength, int newLength, int offset, int count) {
        if (handle.encoding() == largeStrings) {
            handle.reserve(largeStrings.estimateEditBytes(handle.body(), newLength, count));
            handle.beforeWrite();
            return largeStrings.edit(handle.body(), newLength, offset, count);
        }
        handle.reserve(newLength);
        long body = largeStrings.create(newLength);
        if (oldLength > 0) {
            memory.copy(handle.address(), largeStrings.content(body), oldLength);
        }
        handle.convert(largeStrings, body);
        return largeStrings.content(body);
    }
}
