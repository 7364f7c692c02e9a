package dev.aerie.modules.json.document;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import java.util.BitSet;

/**
 * Resolves repeated names in a new external object: the last value takes the first one's position.
 */
final class DuplicateMembers {
    private DuplicateMembers() {}

    /** Takes the hash of each member's name, and returns whether a member was removed. */
    static boolean remove(MutableBlocks blocks, int directory, int[] hashes) {
        var table = new int[Integer.highestOneBit(hashes.length) * 4]; // member numbers, plus 1
        int mask = table.length - 1;
        var removedPositions = new BitSet();
        for (int member = 0; member < hashes.length; member++) {
            int slot = hashes[member] & mask;
            while (table[slot] != 0
                    && (hashes[table[slot] - 1] != hashes[member]
                            || !readName(blocks, directory, table[slot] - 1)
                                    .equals(readName(blocks, directory, member)))) {
                slot = (slot + 1) & mask;
            }
            if (table[slot] == 0) {
                table[slot] = member + 1;
            } else {
                swapMembers(blocks, directory, table[slot] - 1, member);
                removedPositions.set(2 * member, 2 * member + 2);
            }
        }
        Leaves.remove(blocks, directory, removedPositions::nextSetBit);
        return !removedPositions.isEmpty();
    }

    static Bytes readName(Blocks blocks, int directory, int member) {
        Bytes name = Leaves.read(blocks, directory, 2 * member, 1);
        return new Node(blocks, name.array(), name.offset()).getString();
    }

    static void swapMembers(MutableBlocks blocks, int directory, int first, int second) {
        Bytes firstValues = Leaves.read(blocks, directory, 2 * first, 2);
        Leaves.overwrite(
                blocks, directory, 2 * first, 2, Leaves.read(blocks, directory, 2 * second, 2));
        Leaves.overwrite(blocks, directory, 2 * second, 2, firstValues);
    }
}
