package dev.aerie.redis.store.listpack;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.BytesBatch;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;

/**
 * Writes consecutive elements of a listpack to a reply in batches. A batch's array starts with one
 * copy of its part of the listpack, and ends with the digits of its integers.
 */
public final class ListpackSender {
    private static final int DIGITS =
            BytesBatch.CAPACITY_BYTES - BytesBatch.MAX_COUNT * Longs.MAX_BYTES;

    /** An element that starts within this many bytes of its batch ends before the digits. */
    private static final int MAX_START = DIGITS - 2 * BytesBatch.MAX_LENGTH;

    private final Memory memory;
    private final Listpacks listpacks;
    private final OffHeapBytes longText;
    private final BytesBatch batch = new BytesBatch();

    public ListpackSender(Memory memory) {
        this.memory = memory;
        listpacks = new Listpacks(memory);
        longText = new OffHeapBytes(memory);
    }

    public void sendAll(long listpack, Reply reply) {
        send(listpack, Listpacks.FIRST, Long.MAX_VALUE, reply);
    }

    /**
     * Sends up to {@code maxCount} elements from offset {@code from} on, and returns their count.
     */
    public int send(long listpack, int from, long maxCount, Reply reply) {
        int end = listpacks.end(listpack);
        int count = 0;
        for (int at = from; at < end && count < maxCount; ) {
            int next =
                    fillBatch(
                            listpack,
                            at,
                            end,
                            (int) Math.min(maxCount - count, BytesBatch.MAX_COUNT));
            if (next > at) {
                count += batch.getCount();
                reply.bulks(batch);
                at = next;
            } else {
                count++;
                reply.bulk(
                        longText.wrap(
                                listpacks.textAddress(listpack, at),
                                listpacks.textLength(listpack, at)));
                at = listpacks.next(listpack, at);
            }
        }
        return count;
    }

    /** Fills the batch up to the first long string, and returns the offset after its elements. */
    private int fillBatch(long listpack, int from, int end, int maxCount) {
        batch.clear();
        int limit = Math.min(end, from + MAX_START);
        int digits = DIGITS;
        int at = from;
        while (at < limit && batch.getCount() < maxCount) {
            int length = listpacks.getShortTextLength(listpack, at);
            if (length >= 0) {
                batch.add(at + 1 - from, length);
                at += length + 2;
                continue;
            }
            if (listpacks.isInteger(listpack, at)) {
                length =
                        Longs.format(listpacks.integer(listpack, at), batch.getArray(), digits)
                                - digits;
                batch.add(digits, length);
                digits += length;
            } else if ((length = listpacks.textLength(listpack, at)) <= BytesBatch.MAX_LENGTH) {
                batch.add((int) (listpacks.textAddress(listpack, at) - listpack) - from, length);
            } else {
                break;
            }
            at = listpacks.next(listpack, at);
        }
        memory.read(listpack + from, batch.getArray(), 0, at - from);
        return at;
    }
}
