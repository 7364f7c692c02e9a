package dev.aerie.redis.store.set;

import static dev.aerie.redis.store.unordered.MemberIterator.NOT_FOUND;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.Encoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.listpack.ListpackValidator;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.spi.MemberExpiry;
import dev.aerie.redis.store.unordered.ExpiringStorage;
import dev.aerie.redis.store.unordered.ListpackLimits;
import dev.aerie.redis.store.unordered.UnorderedView;
import java.util.ArrayList;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A handle on a set. It selects the storage for the set's encoding, and converts between them. */
final class SetView extends UnorderedView implements SetValue, SetValue.Cursor {
    private static final MemberExpiry EXPIRY = new MemberExpiry("SREM", KeyEvent.set("sexpired"));

    /** The integer with the most digits. */
    private static final Bytes LONGEST_INTEGER = Bytes.of(Long.MIN_VALUE);

    private final SetType valueType;
    private final ListpackLimits limits;
    private final Intset intset;
    private final ListpackSet packed;
    private final HashtableSet large;
    private final BytesBuilder text = new BytesBuilder();
    private @Nullable FilteredCursor filteredCursor;

    SetView(KeyHandle handle, SetType valueType) {
        super(handle, Type.SET, valueType.context, valueType.members, EXPIRY);
        this.valueType = valueType;
        limits = valueType.limits;
        intset = new Intset(handle, valueType.context.memory(), valueType.maxIntsetEntries);
        packed = new ListpackSet(handle, valueType);
        large = new HashtableSet(handle, valueType);
    }

    @Override
    protected SetStorage storage() {
        Encoding encoding = checkedEncoding();
        return encoding == valueType.hashtableEncoding
                ? large
                : encoding == valueType.intsetEncoding ? intset : packed;
    }

    /** Not shared with hashes, so that the JIT profiles this call site for sets alone. */
    private long find(Bytes member) {
        return exists() ? storage().find(member) : NOT_FOUND;
    }

    @Override
    public long size() {
        return exists() ? storage().size() : 0;
    }

    @Override
    public boolean contains(Bytes member) {
        long found = find(member);
        return found != NOT_FOUND && !isExpiredAt(found);
    }

    @Override
    public Cursor filterMembers(SetValue other, boolean contained) {
        if (filteredCursor == null) {
            filteredCursor = new FilteredCursor(this, valueType);
        }
        startIteration(true);
        filteredCursor.start((SetView) other, contained);
        return filteredCursor;
    }

    /** Advances the cursor until {@code positions} is full, and returns how many it has stored. */
    int collectPositions(long[] positions) {
        int count = 0;
        while (count < positions.length && next()) {
            positions[count++] = position;
        }
        return count;
    }

    /** Makes {@link #member} read a position that the cursor has passed. */
    void moveTo(long passedPosition) {
        position = passedPosition;
    }

    KeyHandle getHandle() {
        return handle;
    }

    boolean isPlainListpack() {
        return checkedEncoding() == valueType.listpackEncoding;
    }

    private boolean isExpiredAt(long found) {
        return mayHaveExpiredMembers() && isExpired(storage().expirationTime(found));
    }

    @Override
    public boolean add(Bytes member) {
        return addFirstOf(1, member);
    }

    @Override
    public boolean addFirstOf(long batchSize, Bytes member) {
        long found = addIfMissing(batchSize, member, NO_DEADLINE);
        if (found == SetStorage.ADDED) {
            return true;
        }
        if (!isExpiredAt(found)) {
            return false;
        }
        if (removeIfExpired(member)) {
            return addFirstOf(batchSize, member);
        }
        setExpirationTimeAt(found, member, NO_DEADLINE); // a writable replica only hides it
        return true;
    }

    @Override
    public long putFirstOf(long batchSize, Bytes member, long deadline) {
        long after = deadline == KEEP_DEADLINE ? NO_DEADLINE : normalizeExpirationTime(deadline);
        long found = addIfMissing(batchSize, member, after);
        if (found == SetStorage.ADDED) {
            updateMemberExpirationTime(NO_DEADLINE, after);
            return NO_MEMBER;
        }
        long before = storage().expirationTime(found);
        if (before != after && deadline != KEEP_DEADLINE) {
            setExpirationTimeAt(found, member, after);
        }
        return before;
    }

    /** Returns the position of an existing {@code member}, or {@link SetStorage#ADDED}. */
    private long addIfMissing(long batchSize, Bytes member, long expirationTime) {
        handle.reserve(member.length());
        long result =
                exists()
                        ? storage().tryAdd(member, expirationTime, batchSize)
                        : SetStorage.NEEDS_CONVERSION;
        if (result != SetStorage.NEEDS_CONVERSION) {
            return result;
        }
        convertForMember(batchSize, member, expirationTime);
        return addIfMissing(1, member, expirationTime);
    }

    /** Stores a validated {@code listpack} in a missing key, unless it exceeds the limits. */
    boolean tryStoreListpack(Bytes listpack, ListpackValidator validator) {
        boolean fits =
                limits.allows(listpack, validator.elementCount(), validator.longestElementBytes());
        if (fits) {
            handle.storeInline(valueType.listpackEncoding, listpack);
        }
        return fits;
    }

    /** As {@link #tryStoreListpack}, for an intset. */
    boolean tryStoreIntset(Bytes integers, int memberCount) {
        boolean fits = memberCount > 0 && intset.allowsCount(memberCount);
        if (fits) {
            handle.storeInline(valueType.intsetEncoding, integers);
        }
        return fits;
    }

    private void convertForMember(long batchSize, Bytes member, long expirationTime) {
        if (!exists() && Longs.isValid(member) && intset.allowsCount(batchSize)) {
            intset.initialize(handle.convert(valueType.intsetEncoding, Intset.HEADER_BYTES));
        } else if (expirationTime == NO_DEADLINE || !exists() || storage() != intset) {
            if (canConvertToListpack(member, batchSize)) {
                convertToListpack();
            } else {
                convertToLarge(batchSize);
            }
        }
        if (expirationTime != NO_DEADLINE) {
            convertForExpiration();
        }
    }

    private boolean canConvertToListpack(Bytes member, long batchSize) {
        if (!exists()) {
            return limits.allowsCount(Math.max(batchSize, 1))
                    && limits.allows(member, Listpacks.EMPTY_BYTES);
        }
        if (storage() != intset
                || Longs.isValid(member)
                || !intset.allowsCount(batchSize)
                || !limits.allowsCount(size() + 1)) {
            return false;
        }
        int packedBytes = Listpacks.EMPTY_BYTES;
        var digits = new BytesBuilder();
        for (int i = 0; i < intset.size(); i++, packedBytes += Listpacks.bytesOf(digits)) {
            if (!limits.allows(intset.read(i, digits), packedBytes)) {
                return false;
            }
        }
        return limits.allows(member, packedBytes);
    }

    /** As in Redis, an intset becomes a listpack only if that could hold any integer. */
    @Override
    protected ExpiringStorage convertForExpiration() {
        SetStorage storage = storage();
        if (storage == large) {
            return large;
        }
        boolean fits =
                handle.encoding() == valueType.listpackExEncoding
                        || (limits.allowsCount(size())
                                && (storage == packed
                                        || limits.allows(LONGEST_INTEGER, handle.length())));
        if (!fits) {
            convertToLarge(0);
            return large;
        }
        if (storage == intset) {
            convertToListpack();
        }
        return packed;
    }

    private void convertToListpack() {
        var integers = new ArrayList<Bytes>(0);
        for (int i = 0; i < size(); i++) {
            integers.add(intset.read(i, new BytesBuilder()));
        }
        valueType.listpacks.initialize(
                handle.convert(valueType.listpackEncoding, Listpacks.EMPTY_BYTES));
        if (!integers.isEmpty()) {
            handle.runUncounted(
                    () -> integers.forEach(integer -> packed.add(integer, NO_DEADLINE)));
        }
    }

    private void convertToLarge(long batchSize) {
        MemberTable members = valueType.members;
        long root = members.index().create(Math.clamp(batchSize, (int) size(), 1 << 30));
        var buffer = new BytesBuilder(); // the caller's member may be a view of the cursor's buffer
        for (startIteration(false); next(); ) {
            Bytes member = storage().read(position, buffer);
            members.add(root, members.hash(member), member, storage().expirationTime(position), 0);
        }
        handle.convert(valueType.hashtableEncoding, root);
    }

    @Override
    public boolean remove(Bytes member) {
        long found = find(member);
        if (found != NOT_FOUND) {
            removeFound(found, member);
        }
        return found != NOT_FOUND;
    }

    private void removeFound(long found, Bytes member) {
        if (hasMemberDeadlines()) {
            removeAt(found, member);
        } else {
            storage().remove(found, member);
        }
    }

    @Override
    public Bytes pop() {
        if (!draws().next()) {
            throw new NoSuchElementException("The set is empty");
        }
        Bytes member = member();
        removeFound(position, member);
        return member;
    }

    @Override
    public Cursor members() {
        startIteration(true);
        return this;
    }

    @Override
    public void sendAll(Reply reply) {
        if (isPlainListpack()) {
            valueType.context.listpackSender().sendAll(handle.address(), reply);
        } else {
            for (startIteration(true); next(); ) {
                reply.bulk(member());
            }
        }
    }

    @Override
    public Cursor sample(long count) {
        startSample(count);
        return this;
    }

    @Override
    public Cursor draws() {
        startIteration(false).sampleWithReplacement();
        return this;
    }

    @Override
    public long scan(long cursor, long count, Consumer<Bytes> visitor) {
        long nextCursor = startScan(cursor, count);
        while (next()) {
            visitor.accept(member());
        }
        return nextCursor;
    }

    @Override
    public Bytes member() {
        return storage().read(position, text);
    }

    @Override
    public long memberDeadline() {
        return storage().expirationTime(position);
    }
}
