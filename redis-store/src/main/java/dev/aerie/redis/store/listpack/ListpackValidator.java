package dev.aerie.redis.store.listpack;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.Arrays;

/**
 * Checks that a loaded listpack is exactly what the store would have built: well formed, in the
 * shortest encodings, in order and without duplicates. Such a listpack is stored with one copy, and
 * any other is added element by element.
 */
public final class ListpackValidator {
    private static final int MAX_DISTINCT_MEMBERS = 2048;

    private final ListpackReader reader = new ListpackReader();
    private final BytesBuilder previousMember = new BytesBuilder();
    private final BytesBuilder member = new BytesBuilder();
    private int[] hashes = {};
    private int slotCount;

    /** The number of elements in the listpack that was last accepted. */
    public int elementCount() {
        return reader.count();
    }

    /** The length, as text, of the longest element in the listpack that was last accepted. */
    public int longestElementBytes() {
        return reader.longest();
    }

    /** Returns whether {@code listpack} is canonical and not empty. */
    public boolean isCanonicalList(Bytes listpack) {
        return reader.countElements(listpack) > 0 && reader.isCanonical();
    }

    /** As {@link #isCanonicalList}, where every {@code stride}th element must be distinct. */
    public boolean isCanonicalSet(Bytes listpack, int stride) {
        int memberCount = beginMembers(listpack, stride);
        for (int i = 0; i < memberCount; i++) {
            if (!reader.next() || !addHash(reader.hash()) || (stride == 2 && !reader.next())) {
                return false;
            }
        }
        return memberCount > 0 && !reader.next() && reader.isCanonical();
    }

    /** As {@link #isCanonicalSet}, for pairs of member and score in ascending order. */
    public boolean isCanonicalSortedSet(Bytes listpack) {
        int memberCount = beginMembers(listpack, 2);
        double previousScore = Double.NaN;
        for (int i = 0; i < memberCount; i++) {
            previousMember.clear().append(member);
            member.clear().append(reader.nextText());
            if (!addHash(reader.hash())) {
                return false;
            }
            double score = reader.nextScore();
            if (score < previousScore
                    || (score == previousScore && member.compareTo(previousMember) <= 0)) {
                return false;
            }
            previousScore = score;
        }
        return memberCount > 0 && !reader.next() && reader.isCanonical();
    }

    /** Returns the member count that the header states, or 0 if it is too high to check. */
    private int beginMembers(Bytes listpack, int stride) {
        reader.open(listpack);
        int memberCount = reader.statedCount() / stride;
        if (memberCount > MAX_DISTINCT_MEMBERS) {
            return 0;
        }
        slotCount = 4 * Integer.highestOneBit(memberCount);
        if (hashes.length < slotCount) {
            hashes = new int[slotCount];
        }
        Arrays.fill(hashes, 0, slotCount, 0);
        return memberCount;
    }

    /** Returns false for a duplicate, and for the rare member whose hash collides. */
    private boolean addHash(int hash) {
        int stored = hash | 1;
        int slot = hash >>> 16 & slotCount - 1;
        for (; hashes[slot] != 0; slot = slot + 1 & slotCount - 1) {
            if (hashes[slot] == stored) {
                return false;
            }
        }
        hashes[slot] = stored;
        return true;
    }
}
