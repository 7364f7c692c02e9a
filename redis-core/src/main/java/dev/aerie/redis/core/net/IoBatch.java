package dev.aerie.redis.core.net;

import dev.aerie.ae.net.buffer.Chunk;
import dev.aerie.redis.protocol.RequestMap;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.IntArrayList;

/**
 * The output of one thread's iteration for another thread: byte ranges for many sockets, and tasks.
 */
final class IoBatch {
    /** Gets a run of bytes, on the receiving thread. */
    interface Recipient {
        /**
         * The range stays valid until this returns. {@code mapIndex} locates it in the request map.
         */
        void receive(IoBatch batch, int offset, int length, int mapIndex);
    }

    private static final int BYTES = 128 * 1024;

    final Chunk chunk = new Chunk(BYTES);
    final RequestMap map = new RequestMap();
    private final List<Recipient> recipients = new ArrayList<>();
    private final IntArrayList ranges = new IntArrayList();
    private int position;
    private int deliveredCount;
    private int activeDeliveries;

    int getPosition() {
        return position;
    }

    int getFreeBytes() {
        return BYTES - position;
    }

    /** Addresses the bytes that have just been put at {@link #position}. */
    void add(Recipient recipient, int length, int mapIndex) {
        recipients.add(recipient);
        ranges.addInt(position);
        ranges.addInt(length);
        ranges.addInt(mapIndex);
        position += length;
    }

    boolean isEmpty() {
        return recipients.isEmpty();
    }

    boolean hasNext() {
        return deliveredCount < recipients.size();
    }

    /** Delivers the next run. A recipient that runs a nested iteration may cause further calls. */
    void deliverNext() {
        int rangeIndex = 3 * deliveredCount;
        activeDeliveries++;
        try {
            recipients
                    .get(deliveredCount++)
                    .receive(
                            this,
                            ranges.getInt(rangeIndex),
                            ranges.getInt(rangeIndex + 1),
                            ranges.getInt(rangeIndex + 2));
        } finally {
            activeDeliveries--;
        }
    }

    boolean isDelivered() {
        return activeDeliveries == 0 && !hasNext();
    }

    void clear() {
        recipients.clear();
        ranges.clear();
        map.clear();
        position = 0;
        deliveredCount = 0;
    }
}
