package dev.aerie.redis.store.index;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * The layout of an item of a {@link HashIndex}: a key's record or a collection's member.
 *
 * <pre>
 * prefix | flags | key length (4, if the flags cannot hold it) | key | expiration (8, if any) | payload
 * </pre>
 *
 * The flags byte has the key's length in six bits, whether an expiration time follows, and the
 * snapshot mark. So a set's member costs one byte more than its text.
 */
public class ItemLayout {
    /** The expiration time under which an item without a TTL is indexed. */
    public static final long NEVER = Long.MAX_VALUE;

    private static final int LENGTH_BITS = 0x3f;
    private static final int LONG_KEY = LENGTH_BITS;
    private static final int HAS_EXPIRATION = 0x40;
    private static final int MARK = 0x80;

    protected final Memory memory;
    private final KeyHasher hasher;
    private final int prefixBytes;
    private final BytesBuilder keyToHash = new BytesBuilder();

    protected ItemLayout(Memory memory, KeyHasher hasher, int prefixBytes) {
        this.memory = memory;
        this.hasher = hasher;
        this.prefixBytes = prefixBytes;
    }

    /** The bytes of an item that come before its payload. */
    public final int headBytes(int keyLength, long expirationTime) {
        return prefixBytes
                + keyOffset(keyLength)
                + keyLength
                + (expirationTime == NO_DEADLINE ? 0 : Long.BYTES);
    }

    /** Writes everything between the prefix and the payload. */
    public final void writeHead(long item, Bytes key, long expirationTime, boolean mark) {
        long at = item + prefixBytes;
        int length = key.length();
        memory.putByte(
                at,
                Math.min(length, LONG_KEY)
                        | (mark ? MARK : 0)
                        | (expirationTime == NO_DEADLINE ? 0 : HAS_EXPIRATION));
        if (length >= LONG_KEY) {
            memory.putInt(at + 1, length);
        }
        at += keyOffset(length);
        memory.write(at, key);
        if (expirationTime != NO_DEADLINE) {
            memory.putLong(at + length, expirationTime);
        }
    }

    public final int keyLength(long item) {
        int length = flags(item) & LENGTH_BITS;
        return length < LONG_KEY ? length : memory.getInt(item + prefixBytes + 1);
    }

    public final long keyAddress(long item) {
        return item + prefixBytes + keyOffset(flags(item) & LENGTH_BITS);
    }

    public final Bytes key(long item, BytesBuilder into) {
        return memory.read(keyAddress(item), keyLength(item), into);
    }

    public final boolean hasKey(long item, Bytes key) {
        int length = key.length();
        return keyLength(item) == length
                && memory.matches(item + prefixBytes + keyOffset(length), key);
    }

    /** Loads {@code item} into the CPU cache, and returns a value that depends on the load. */
    protected int prefetch(long item) {
        return keyLength(item);
    }

    /** Returns the hash of {@code item}. The bits of its tag may be left out. */
    public long hashOf(long item) {
        int length = keyLength(item);
        return length <= KeyHasher.PART_BYTES
                ? hasher.compute(memory.read(keyAddress(item), length, keyToHash))
                : hasher.computeInParts(new OffHeapBytes(memory).wrap(keyAddress(item), length));
    }

    public final boolean hasExpiration(long item) {
        return (flags(item) & HAS_EXPIRATION) != 0;
    }

    public final long expirationTime(long item) {
        return hasExpiration(item) ? memory.getLong(keyEnd(item)) : NO_DEADLINE;
    }

    /** Changes the expiration time of an item that has one. */
    public final void replaceExpirationTime(long item, long expirationTime) {
        memory.putLong(keyEnd(item), expirationTime);
    }

    /** When active expiry next has work to do on the item, or {@link #NEVER}. */
    public long nextExpirationTime(long item) {
        return toIndexTime(expirationTime(item));
    }

    /** The latest possible expiration time must still differ from {@link #NEVER}. */
    public static long toIndexTime(long expirationTime) {
        return expirationTime == NO_DEADLINE ? NEVER : Math.min(expirationTime, NEVER - 1);
    }

    public final long payload(long item) {
        return payload(item, flags(item));
    }

    /** For a caller that has read the flags byte: the JIT never merges two reads of this memory. */
    protected final long payload(long item, int flags) {
        int length = (flags & LENGTH_BITS) < LONG_KEY ? flags & LENGTH_BITS : keyLength(item);
        return item
                + prefixBytes
                + keyOffset(length)
                + length
                + ((flags & HAS_EXPIRATION) == 0 ? 0 : Long.BYTES);
    }

    /** An item counts as saved while its mark equals its table's, which each snapshot flips. */
    public final boolean mark(long item) {
        return (flags(item) & MARK) != 0;
    }

    public final void flipMark(long item) {
        memory.putByte(item + prefixBytes, flags(item) ^ MARK);
    }

    private int flags(long item) {
        return memory.getByte(item + prefixBytes);
    }

    private long keyEnd(long item) {
        int length = keyLength(item);
        return item + prefixBytes + keyOffset(length) + length;
    }

    private static int keyOffset(int keyLength) {
        return keyLength < LONG_KEY ? 1 : 1 + Integer.BYTES;
    }
}
