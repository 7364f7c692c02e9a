package dev.aerie.redis.store.keyspace;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import org.jspecify.annotations.Nullable;

/**
 * The byte-level part of a {@link KeyHandle}. It creates, reshapes and frees a key's record, and
 * keeps the index and the other handles on that key consistent when the record moves.
 */
abstract sealed class RecordEditor permits WriteTracker {
    final KeyHandleStack stack;
    final StoreContext context;
    final Memory memory;
    private final Allocator allocator;
    final RecordLayout records;

    /** Null for a scratch value, which is in no table. */
    @Nullable KeyTable table;

    Bytes key = Bytes.EMPTY;
    long hash;
    long record;
    @Nullable Encoding encoding;
    long valueAddress;
    int length;

    /** Whether this handle has subtracted its key from the histograms, and must add it again. */
    boolean isUncounted;

    RecordEditor(KeyHandleStack stack, StoreContext context) {
        this.stack = stack;
        this.context = context;
        this.memory = context.memory();
        this.allocator = context.allocator();
        this.records = context.records();
    }

    final void loadRecord(long address) {
        record = address;
        if (address == 0) {
            encoding = null;
            length = 0;
        } else {
            long header = records.header(address);
            encoding = context.decodeEncoding(header);
            valueAddress = records.valueAddress(address, header);
            length = RecordLayout.getValueLength(header);
        }
    }

    /** Null if the key is missing. */
    public @Nullable Encoding encoding() {
        return encoding;
    }

    final Type<?> type() {
        return encoding == null ? Type.ANY : encoding.getType(valueAddress);
    }

    /** Where the packed value starts. Any write may move it. */
    public long address() {
        return valueAddress;
    }

    /** The packed value's length. */
    public int length() {
        return length;
    }

    /** The body of a value in a {@link IndirectEncoding}. */
    public long body() {
        return memory.getLong(valueAddress);
    }

    public long expirationTime() {
        return record == 0 ? NO_DEADLINE : records.expirationTime(record);
    }

    /**
     * A lower bound of the expiration times of the value's members, or none if no member has a TTL.
     */
    public long memberExpirationTime() {
        return record == 0 ? NO_DEADLINE : records.memberExpirationTime(record);
    }

    long recordBytes() {
        return Allocator.roundUp(valueAddress - record + length);
    }

    int accessStats() {
        return records.accessStats(record);
    }

    void setAccessStats(int accessStats) {
        records.setAccessStats(record, accessStats);
    }

    final boolean isNoEvict() {
        return record != 0 && records.isNoEvict(record);
    }

    final void flipNoEvict() {
        records.flipNoEvict(record);
        if (table != null && isNoEvict()) {
            table.noEvictIndex().insert(hash, record);
        } else if (table != null) {
            table.noEvictIndex().remove(hash, record);
        }
    }

    /** Subtracts the key from the histograms, unless a handle on it has done so. */
    final void uncountKey() {
        KeyTable owner = table;
        if (isUncounted || owner == null) {
            return;
        }
        for (int i = 0; stack.depth() > 1 && i < stack.depth(); i++) {
            KeyHandle other = stack.getHandle(i);
            if (other.isUncounted && isOpenOnSameKey(other)) {
                return;
            }
        }
        isUncounted = true;
        if (encoding != null) {
            context.statistics().count(owner.histograms(), this, encoding, -1);
        }
    }

    /** Undoes {@link #uncountKey}, or leaves that to another open handle on the key. */
    final void recountKey() {
        KeyTable owner = table;
        if (!isUncounted || owner == null) {
            return;
        }
        isUncounted = false;
        for (int i = 0; stack.depth() > 1 && i < stack.depth(); i++) {
            KeyHandle other = stack.getHandle(i);
            if (isOpenOnSameKey(other)) {
                other.isUncounted = true;
                return;
            }
        }
        if (encoding instanceof IndirectEncoding indirect) {
            context.statistics().measure(this, indirect);
        }
        if (encoding != null) {
            context.statistics().count(owner.histograms(), this, encoding, 1);
        }
    }

    final void createRecord(
            Encoding newEncoding, int newLength, long expirationTime, long memberExpirationTime) {
        KeyTable owner = table;
        long created =
                allocator.allocate(recordBytes(newLength, expirationTime, memberExpirationTime));
        records.writeHead(
                created,
                key,
                expirationTime,
                owner != null && owner.getMark(owner.partitionOf(key)));
        records.writeHeader(
                created,
                newEncoding,
                newLength,
                context.lruLfuClock().getInitialStats(),
                false,
                memberExpirationTime);
        if (owner != null) {
            owner.insert(key, hash, created, expirationTime, memberExpirationTime);
        }
        reloadHandles(created);
    }

    /** Rewrites the record with {@code removed} bytes of its value replaced by a gap. */
    final void reshapeRecord(
            Encoding newEncoding,
            long expirationTime,
            long memberExpirationTime,
            int offset,
            int removed,
            int inserted) {
        long old = record;
        long oldHeader = records.header(old);
        long oldExpirationTime = expirationTime();
        long oldMemberExpirationTime = memberExpirationTime();
        long oldBytes = valueAddress - old + length;
        int newLength = length - removed + inserted;
        long newBytes = recordBytes(newLength, expirationTime, memberExpirationTime);
        boolean staysInPlace =
                newBytes - newLength == valueAddress - old
                        && Allocator.isSameBlock(oldBytes, newBytes);
        long target = staysInPlace ? old : allocator.allocate(newBytes);
        long newValue = target + newBytes - newLength;
        if (!staysInPlace && offset > 0) {
            memory.copy(valueAddress, newValue, offset);
        }
        int tail = length - offset - removed;
        if (tail > 0 && valueAddress + removed != newValue + inserted) {
            memory.copy(valueAddress + offset + removed, newValue + offset + inserted, tail);
        }
        int accessStats = accessStats();
        if (!staysInPlace
                || (expirationTime == NO_DEADLINE) != (oldExpirationTime == NO_DEADLINE)) {
            records.writeHead(target, key, expirationTime, records.mark(old));
        } else if (expirationTime != oldExpirationTime) {
            records.replaceExpirationTime(target, expirationTime);
        }
        records.writeHeader(
                target,
                newEncoding,
                newLength,
                accessStats,
                RecordLayout.hasNoEvictFlag(oldHeader),
                memberExpirationTime);
        KeyTable owner = table;
        if (owner != null) {
            owner.updateFormat(oldHeader, records.header(target));
            if (target != old) {
                owner.replaceRecord(key, hash, old, target);
            }
            if (expirationTime != oldExpirationTime
                    || memberExpirationTime != oldMemberExpirationTime) {
                owner.updateExpiration(
                        key, hash, target, oldExpirationTime, oldMemberExpirationTime);
            }
        }
        if (target != old) {
            allocator.free(old, oldBytes);
        }
        reloadHandles(target);
    }

    private long recordBytes(int valueLength, long expirationTime, long memberExpirationTime) {
        if (valueLength < 0 || valueLength > RecordLayout.MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("A record cannot hold " + valueLength + " bytes");
        }
        return (long) records.headBytes(key.length(), expirationTime, memberExpirationTime)
                + valueLength;
    }

    /** Removes and frees the record, but not a body. */
    final void unlinkRecord() {
        if (table != null) {
            table.remove(key, hash, record);
        }
        allocator.free(record, valueAddress - record + length);
        reloadHandles(0);
    }

    /** Loads the changed record here, and in every other handle on the same key. */
    private void reloadHandles(long changed) {
        loadRecord(changed);
        for (int i = 0; table != null && stack.depth() > 1 && i < stack.depth(); i++) {
            KeyHandle other = stack.getHandle(i);
            if (isOpenOnSameKey(other)) {
                other.loadRecord(changed);
            }
        }
    }

    private boolean isOpenOnSameKey(KeyHandle other) {
        return other != this
                && other.isOpen()
                && other.hash == hash
                && other.table == table
                && other.key.equals(key);
    }
}
