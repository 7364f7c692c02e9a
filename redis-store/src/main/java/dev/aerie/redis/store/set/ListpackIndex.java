package dev.aerie.redis.store.set;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.index.KeyHasher;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import java.util.Arrays;

/**
 * A temporary hash table over a set's listpack, valid until the set changes. A slot has 32 bits of
 * a member's hash above its offset, or is 0.
 */
final class ListpackIndex {
    private static final int SLOTS_PER_MEMBER = 4;
    private static final long HASH_MASK = -1L << Integer.SIZE;

    private final Listpacks listpacks;
    private final KeyHasher hasher;
    private final BytesBuilder text = new BytesBuilder();
    private long[] slots = {};
    private int indexMask;
    private long listpack;

    ListpackIndex(Memory memory, KeyHasher hasher) {
        this.hasher = hasher;
        listpacks = new Listpacks(memory);
    }

    void build(KeyHandle handle) {
        listpack = handle.address();
        int slotCount = Integer.highestOneBit(listpacks.count(listpack)) * SLOTS_PER_MEMBER;
        if (slotCount > slots.length) {
            handle.reserveHeapCopy(Math.clamp((long) slotCount * Long.BYTES, 0, Integer.MAX_VALUE));
            slots = new long[slotCount];
        } else {
            Arrays.fill(slots, 0, slotCount, 0);
        }
        indexMask = slotCount - 1;
        for (int at = Listpacks.FIRST, end = listpacks.end(listpack);
                at < end;
                at = listpacks.next(listpack, at)) {
            long hash = hasher.compute(listpacks.read(listpack, at, text));
            int index = (int) hash & indexMask;
            while (slots[index] != 0) {
                index = (index + 1) & indexMask;
            }
            slots[index] = (hash & HASH_MASK) | at;
        }
    }

    boolean contains(Bytes member) {
        long hash = hasher.compute(member);
        for (int index = (int) hash & indexMask;
                slots[index] != 0;
                index = (index + 1) & indexMask) {
            if (((slots[index] ^ hash) & HASH_MASK) == 0
                    && listpacks.read(listpack, (int) slots[index], text).equals(member)) {
                return true;
            }
        }
        return false;
    }
}
