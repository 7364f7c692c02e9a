package dev.aerie.redis.store.unordered;

import static dev.aerie.redis.store.unordered.MemberIterator.NOT_FOUND;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.UnorderedValue;
import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.spi.ExpiryMode;
import dev.aerie.redis.store.spi.MemberExpiry;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.MutableInteger;

/**
 * The part of a set's or hash's view that expires and iterates over members.
 *
 * <p>The record has a member expiration time exactly while some member has a TTL. It is a lower
 * bound: one that is too early costs active expiration one visit.
 */
public abstract class UnorderedView extends ValueView implements UnorderedValue {
    private final StoreContext context;
    private final MemberExpiry expiry;
    private final MemberIterator iterator;
    private boolean skipsExpired;

    /** The position of the member at the cursor. */
    protected long position;

    protected UnorderedView(
            KeyHandle handle,
            Type<?> type,
            StoreContext context,
            MemberTable members,
            MemberExpiry expiry) {
        super(handle, type);
        this.context = context;
        this.expiry = expiry;
        iterator =
                new MemberIterator(
                        new Listpacks(context.memory()), members.index(), context.random());
    }

    /** Returns the storage of the value, which must exist. */
    protected abstract MemberStorage storage();

    /** Converts the existing value to an encoding that can hold TTLs, unless it has one. */
    protected abstract ExpiringStorage convertForExpiration();

    private ExpiringStorage expiringStorage() {
        return (ExpiringStorage) storage();
    }

    private long find(Bytes member) {
        return exists() ? storage().find(member) : NOT_FOUND;
    }

    @Override
    public final boolean hasMemberDeadlines() {
        return handle.memberExpirationTime() != NO_DEADLINE;
    }

    /** Removes {@code member}, at position {@code found}, from an {@link ExpiringStorage}. */
    protected final void removeAt(long found, Bytes member) {
        ExpiringStorage storage = expiringStorage();
        long before = storage.expirationTime(found);
        storage.remove(found, member);
        updateMemberExpirationTime(before, NO_DEADLINE);
    }

    @Override
    public final long deadline(Bytes member) {
        long found = find(member);
        return found == NOT_FOUND ? NO_MEMBER : storage().expirationTime(found);
    }

    @Override
    public final void setDeadline(Bytes member, long unixMillis) {
        long found = find(member);
        if (found != NOT_FOUND) {
            setExpirationTimeAt(found, member, normalizeExpirationTime(unixMillis));
        }
    }

    protected final void setExpirationTimeAt(long found, Bytes member, long after) {
        MemberStorage original = storage();
        long before = original.expirationTime(found);
        if (before != NO_DEADLINE || after != NO_DEADLINE) {
            ExpiringStorage storage =
                    before == NO_DEADLINE ? convertForExpiration() : expiringStorage();
            storage.setExpirationTime(
                    storage == original ? found : storage.find(member), member, after);
            updateMemberExpirationTime(before, after);
        }
    }

    /** A listpack stores 0 for no TTL, so that time becomes 1, which has passed too. */
    protected static long normalizeExpirationTime(long expirationTime) {
        return expirationTime == NO_DEADLINE ? expirationTime : Math.max(expirationTime, 1);
    }

    /** Updates the record after a member's expiration time has changed. */
    protected final void updateMemberExpirationTime(long before, long after) {
        if (before == after) {
            return;
        }
        if (after == NO_DEADLINE) {
            if (!expiringStorage().hasExpiringMembers()) {
                handle.setMemberExpirationTime(NO_DEADLINE);
            }
        } else if (!hasMemberDeadlines() || after < handle.memberExpirationTime()) {
            handle.setMemberExpirationTime(after);
        }
    }

    protected final boolean isExpired(long expirationTime) {
        return expirationTime >= 0
                && expirationTime < context.now()
                && context.expiryMode() != ExpiryMode.IGNORE;
    }

    /** Returns false if no member is expired, without reading any. */
    protected final boolean mayHaveExpiredMembers() {
        return isExpired(handle.memberExpirationTime());
    }

    private boolean mayRemoveExpired() {
        return mayHaveExpiredMembers() && context.expiryMode() == ExpiryMode.DELETE;
    }

    @Override
    public final boolean removeIfExpired(Bytes member) {
        boolean removes = mayRemoveExpired() && isExpired(deadline(member));
        if (removes) {
            removeExpired(List.of(member));
        }
        return removes;
    }

    @Override
    public final void removeExpired(List<Bytes> members) {
        if (!mayRemoveExpired()) {
            return;
        }
        var removed = new ArrayList<Bytes>();
        for (Bytes member : members) {
            if (isExpired(deadline(member))) {
                handle.runUncounted(() -> remove(member));
                removed.add(member);
            }
        }
        reportExpired(removed);
    }

    @Override
    public final void removeExpired() {
        while (mayRemoveExpired()) {
            expireMembers();
        }
    }

    @Override
    protected final int expireMembers() {
        ExpiringStorage storage = expiringStorage();
        var removed = new ArrayList<Bytes>();
        var work = new MutableInteger();
        if (mayRemoveExpired()) {
            handle.runUncounted(() -> work.set(storage.removeExpired(context.now(), removed)));
        }
        handle.setMemberExpirationTime(
                storage.hasExpiringMembers() ? storage.earliestExpirationTime() : NO_DEADLINE);
        reportExpired(removed);
        return work.get();
    }

    private void reportExpired(List<Bytes> removed) {
        if (!removed.isEmpty()) {
            handle.reportExpiredMembers(removed, expiry);
        }
    }

    /** Starts the cursor on all members or, if {@code liveOnly}, on those that are not expired. */
    protected MemberIterator startIteration(boolean liveOnly) {
        skipsExpired = liveOnly && mayHaveExpiredMembers();
        if (exists()) {
            storage().startIteration(iterator);
        } else {
            iterator.startArray(0);
        }
        return iterator;
    }

    /** Starts the cursor on {@code count} distinct random members. */
    protected final void startSample(long count) {
        handle.reserve(MemberIterator.estimateSampleBytes(count, size()));
        startIteration(false).sample(count);
    }

    /** Starts the cursor on one page of a scan, and returns the cursor of the next page. */
    protected final long startScan(long cursor, long count) {
        handle.reserve(Math.min(count, size()) * HashIndex.SCAN_BYTES_PER_ITEM);
        return startIteration(true).scan(cursor, count);
    }

    /** Advances the cursor, and returns false at the end. */
    public final boolean next() {
        do {
            position = iterator.next();
        } while (skipsExpired
                && position != NOT_FOUND
                && isExpired(storage().expirationTime(position)));
        return position != NOT_FOUND;
    }
}
