package dev.aerie.redis.store.unordered;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.store.listpack.Listpacks.FIRST;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.keyspace.InlineEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import java.util.List;

/**
 * A small set or hash: a listpack with one row for each member, in insertion order. A row is the
 * member and, in a hash, its value.
 *
 * <p>From the first TTL on, each row ends with an expiration time, or 0 for none. The rows are then
 * sorted by it, with 0 last, so the expired members are a prefix.
 */
public abstract class ListpackStorage implements ExpiringStorage {
    /** The stored expiration time of a member without a TTL. */
    static final long NO_TTL = 0;

    private static final int NO_TTL_BYTES = Listpacks.bytesOf(NO_TTL);

    protected final KeyHandle handle;
    protected final Listpacks listpacks;
    private final Memory memory;
    private final InlineEncoding expiringEncoding;
    private final int contentColumns;
    private final BytesBuilder buffer = new BytesBuilder();

    // The last row that was found, which a change of its TTL usually looks up again.
    private int foundRow;
    private long foundVersion = -1;

    /** {@code contentColumns} is the number of elements in a row without an expiration time. */
    protected ListpackStorage(
            KeyHandle handle, Memory memory, InlineEncoding expiringEncoding, int contentColumns) {
        this.handle = handle;
        this.memory = memory;
        this.listpacks = new Listpacks(memory);
        this.expiringEncoding = expiringEncoding;
        this.contentColumns = contentColumns;
    }

    protected final boolean hasExpirationColumn() {
        return handle.encoding() == expiringEncoding;
    }

    /** Returns the row of {@code member}, in a listpack that {@link #hasExpirationColumn}. */
    protected final int findExpiringRow(Bytes member, int columnCount) {
        if (foundVersion != handle.version()
                || !listpacks.isText(handle.address(), foundRow, member)) {
            foundRow = listpacks.find(handle.address(), FIRST, member, columnCount);
            foundVersion = foundRow == Listpacks.NOT_FOUND ? -1 : handle.version();
        }
        return foundRow;
    }

    private int columnCount() {
        return hasExpirationColumn() ? contentColumns + 1 : contentColumns;
    }

    @Override
    public final long size() {
        return listpacks.count(handle.address()) / columnCount();
    }

    @Override
    public final long expirationTime(long position) {
        if (!hasExpirationColumn()) {
            return NO_DEADLINE;
        }
        long stored = listpacks.integer(handle.address(), getTimeOffset((int) position));
        return stored == NO_TTL ? NO_DEADLINE : stored;
    }

    private int getTimeOffset(int row) {
        return listpacks.skip(handle.address(), row, contentColumns);
    }

    /** Inserts a row, and returns the address at which to put its {@code contentBytes}. */
    protected final long insertRow(int contentBytes, long expirationTime) {
        if (!hasExpirationColumn()) {
            if (expirationTime == NO_DEADLINE) {
                int end = listpacks.end(handle.address());
                return listpacks.splice(handle, end, end, contentBytes, contentColumns);
            }
            addExpirationColumn();
        }
        long stored = toStoredTime(expirationTime);
        int row = findInsertionOffset(FIRST, toSortKey(stored));
        int rowBytes = contentBytes + Listpacks.bytesOf(stored);
        long gap = listpacks.splice(handle, row, row, rowBytes, contentColumns + 1);
        listpacks.put(gap + contentBytes, stored);
        return gap;
    }

    /** Widens the rows in place, from the last to the first. */
    private void addExpirationColumn() {
        int rowCount = (int) size();
        int rowEnd = listpacks.end(handle.address());
        handle.changeEncoding(expiringEncoding);
        listpacks.splice(handle, rowEnd, rowEnd, rowCount * NO_TTL_BYTES, rowCount);
        handle.countLastWriteAs(0);
        long listpack = handle.address();
        for (int index = rowCount - 1; index >= 0; index--) {
            int row = listpacks.skip(listpack, rowEnd, -contentColumns);
            long shifted = listpack + (long) index * NO_TTL_BYTES;
            memory.copy(listpack + row, shifted + row, rowEnd - row);
            listpacks.put(shifted + rowEnd, NO_TTL);
            rowEnd = row;
        }
    }

    @Override
    public final void setExpirationTime(long position, Bytes member, long expirationTime) {
        int row = (int) position;
        if (!hasExpirationColumn()) {
            addExpirationColumn();
            row = (int) find(member);
        }
        long stored = toStoredTime(expirationTime);
        int timeOffset = getTimeOffset(row);
        listpacks.replace(handle, timeOffset, stored);
        restoreOrder(row, timeOffset + Listpacks.bytesOf(stored), toSortKey(stored));
    }

    /** Moves the row between the two offsets, if {@code sortKey} does not fit its neighbors. */
    private void restoreOrder(int row, int rowEnd, long sortKey) {
        long listpack = handle.address();
        if (getPreviousSortKey(row) > sortKey) {
            int target = findFirstNotBefore(FIRST, sortKey);
            memory.read(listpack + row, rowEnd - row, buffer);
            memory.copy(listpack + target, listpack + target + buffer.length(), row - target);
            memory.write(listpack + target, buffer);
        } else if (rowEnd < listpacks.end(listpack) && getSortKey(rowEnd) < sortKey) {
            int target = findInsertionOffset(rowEnd, sortKey);
            memory.read(listpack + row, rowEnd - row, buffer);
            memory.copy(listpack + rowEnd, listpack + row, target - rowEnd);
            memory.write(listpack + target - buffer.length(), buffer);
        }
    }

    /** Prefers the end, where a TTL that is as long as the earlier ones belongs. */
    private int findInsertionOffset(int from, long sortKey) {
        int end = listpacks.end(handle.address());
        return getPreviousSortKey(end) <= sortKey ? end : findFirstNotBefore(from, sortKey);
    }

    /** Returns the first row from {@code from} on with at least {@code sortKey}, or the end. */
    private int findFirstNotBefore(int from, long sortKey) {
        long listpack = handle.address();
        int row = from;
        for (int end = listpacks.end(listpack); row < end; ) {
            int timeOffset = getTimeOffset(row);
            if (toSortKey(listpacks.integer(listpack, timeOffset)) >= sortKey) {
                break;
            }
            row = listpacks.next(listpack, timeOffset);
        }
        return row;
    }

    private long getSortKey(int row) {
        return toSortKey(listpacks.integer(handle.address(), getTimeOffset(row)));
    }

    private long getPreviousSortKey(int row) {
        long listpack = handle.address();
        return row == FIRST
                ? Long.MIN_VALUE
                : toSortKey(listpacks.integer(listpack, listpacks.previous(listpack, row)));
    }

    private static long toStoredTime(long expirationTime) {
        return expirationTime == NO_DEADLINE ? NO_TTL : expirationTime;
    }

    private static long toSortKey(long storedTime) {
        return storedTime == NO_TTL ? Long.MAX_VALUE : storedTime;
    }

    @Override
    public final void remove(long position, Bytes member) {
        listpacks.delete(handle, (int) position, columnCount());
    }

    @Override
    public final boolean hasExpiringMembers() {
        return handle.length() > Listpacks.EMPTY_BYTES && earliestExpirationTime() != NO_DEADLINE;
    }

    @Override
    public final long earliestExpirationTime() {
        return expirationTime(FIRST);
    }

    @Override
    public final int removeExpired(long now, List<Bytes> removed) {
        long listpack = handle.address();
        int end = findFirstNotBefore(FIRST, now);
        int rowCount = 0;
        for (int row = FIRST; row < end; row = listpacks.skip(listpack, row, columnCount())) {
            removed.add(listpacks.read(listpack, row, buffer).copy());
            rowCount++;
        }
        if (rowCount > 0) {
            listpacks.splice(handle, FIRST, end, 0, -rowCount * columnCount());
        }
        return rowCount;
    }

    @Override
    public final void startIteration(MemberIterator iterator) {
        iterator.startListpack(handle.address(), columnCount());
    }
}
