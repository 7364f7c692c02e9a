package dev.aerie.redis.store.keyspace;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.store.index.ItemLayout;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.memory.Memory;

/**
 * The layout of a key's record: one block for key, expiration time and a short value, so that
 * reading all three costs one cache miss. It is an item with a seven-byte prefix.
 *
 * <pre>
 * prefix:  value length and no-evict flag (3) | access statistics (3) | encoding, and whether a member expiration follows (1)
 * payload: member expiration (8, if any) | value
 * </pre>
 *
 * The member expiration is a lower bound of the expiration times of the value's fields. The value
 * of an {@link IndirectEncoding} is the eight-byte address of its body. Only the index points at a
 * record, so it can move.
 */
public final class RecordLayout extends ItemLayout {
    /** The longest value that a record can hold in place. */
    public static final int MAX_VALUE_BYTES = (1 << 23) - 1;

    static final int MAX_ENCODINGS = 128;

    private static final int PREFIX_BYTES = 7;
    private static final long NO_EVICT = 1L << 23;
    private static final int ACCESS_STATS_SHIFT = 24;
    private static final long ACCESS_STATS_MASK = (long) LruLfuClock.MASK << ACCESS_STATS_SHIFT;
    private static final int FORMAT_SHIFT = 48;
    private static final long HAS_MEMBER_EXPIRATION = 1L << FORMAT_SHIFT;
    private static final int ENCODING_SHIFT = FORMAT_SHIFT + 1;
    private static final long ITEM_FLAGS_MASK = -1L << (8 * PREFIX_BYTES);

    final CompactionHints compactionHints = new CompactionHints();

    RecordLayout(Memory memory, KeyHasher hasher) {
        super(memory, hasher, PREFIX_BYTES);
    }

    /** The bytes of a record that come before its value. */
    int headBytes(int keyLength, long expirationTime, long memberExpirationTime) {
        return headBytes(keyLength, expirationTime)
                + (memberExpirationTime == NO_DEADLINE ? 0 : Long.BYTES);
    }

    /** Completes a record whose item head has been written. */
    void writeHeader(
            long record,
            Encoding encoding,
            int valueLength,
            int accessStats,
            boolean isNoEvict,
            long memberExpirationTime) {
        long header =
                (memory.getLong(record) & ITEM_FLAGS_MASK)
                        | (long) encoding.id() << ENCODING_SHIFT
                        | (long) accessStats << ACCESS_STATS_SHIFT
                        | (isNoEvict ? NO_EVICT : 0)
                        | valueLength;
        if (memberExpirationTime != NO_DEADLINE) {
            header |= HAS_MEMBER_EXPIRATION;
            memory.putLong(payload(record), memberExpirationTime);
        }
        memory.putLong(record, header);
        if (encoding instanceof IndirectEncoding) {
            compactionHints.markIndirect(record);
        }
    }

    /** The prefix and the item's flags, for those who need several of their fields. */
    long header(long record) {
        return memory.getLong(record);
    }

    static int getEncodingId(long header) {
        return (int) (header >>> ENCODING_SHIFT) & (MAX_ENCODINGS - 1);
    }

    /** Returns twice the encoding's id, plus 1 if the value has expiring members. */
    static int getFormat(long header) {
        return (int) (header >>> FORMAT_SHIFT) & 0xff;
    }

    static boolean hasNoEvictFlag(long header) {
        return (header & NO_EVICT) != 0;
    }

    /** Returns whether BLESS protects {@code record} from eviction. */
    public boolean isNoEvict(long record) {
        return hasNoEvictFlag(header(record));
    }

    void flipNoEvict(long record) {
        memory.putLong(record, header(record) ^ NO_EVICT);
    }

    static int getValueLength(long header) {
        return (int) header & MAX_VALUE_BYTES;
    }

    long valueAddress(long record, long header) {
        return payload(record, (int) (header >>> (8 * PREFIX_BYTES)))
                + ((header & HAS_MEMBER_EXPIRATION) == 0 ? 0 : Long.BYTES);
    }

    public long valueAddress(long record) {
        return valueAddress(record, header(record));
    }

    /** The body of a record in a {@link IndirectEncoding}. */
    long body(long record) {
        return memory.getLong(valueAddress(record));
    }

    public int valueLength(long record) {
        return getValueLength(header(record));
    }

    public long bytes(long record) {
        return valueAddress(record) - record + valueLength(record);
    }

    public int accessStats(long record) {
        return (int) (memory.getLong(record) >>> ACCESS_STATS_SHIFT) & LruLfuClock.MASK;
    }

    void setAccessStats(long record, int accessStats) {
        memory.putLong(
                record,
                (memory.getLong(record) & ~ACCESS_STATS_MASK)
                        | (long) accessStats << ACCESS_STATS_SHIFT);
    }

    boolean hasMemberExpiration(long record) {
        return (memory.getLong(record) & HAS_MEMBER_EXPIRATION) != 0;
    }

    long memberExpirationTime(long record) {
        return hasMemberExpiration(record) ? memory.getLong(payload(record)) : NO_DEADLINE;
    }

    @Override
    public long nextExpirationTime(long record) {
        return toIndexTime(expirationTime(record), memberExpirationTime(record));
    }

    static long toIndexTime(long expirationTime, long memberExpirationTime) {
        return Math.min(toIndexTime(expirationTime), toIndexTime(memberExpirationTime));
    }
}
