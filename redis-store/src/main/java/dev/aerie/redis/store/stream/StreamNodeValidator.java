package dev.aerie.redis.store.stream;

import static dev.aerie.redis.store.stream.StreamNodeCursor.DELETED;
import static dev.aerie.redis.store.stream.StreamNodeCursor.SAME_FIELDS;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.rdb.RdbException;

/**
 * Validates each node of one stream, and passes it to the store: as a copy if the store could have
 * built it, and otherwise re-encoded. A node without live entries is omitted.
 */
final class StreamNodeValidator {
    private static final String DAMAGED = "Stream listpack integrity check failed";

    private final ListpackReader listpack = new ListpackReader();
    private final MutableStreamId id = new MutableStreamId();
    private final MutableStreamId firstId = new MutableStreamId();
    private final MutableStreamId lastId = new MutableStreamId();

    // The header of the current node.
    private long statedLiveCount;
    private long statedDeletedCount;
    private long nodeFieldCount;

    void begin() {
        lastId.set(StreamId.MIN);
    }

    /** The id of the last entry that is not deleted. */
    StreamId lastId() {
        return lastId;
    }

    void add(StreamView stream, StreamId nodeId, Bytes node) {
        check(nodeId.isAfter(lastId));
        readHeader(node);
        int liveCount = 0;
        for (long left = statedLiveCount + statedDeletedCount; left > 0; left--) {
            int elementsBefore = listpack.count();
            long flags = readFlagsAndId(nodeId);
            skip((flags & SAME_FIELDS) != 0 ? nodeFieldCount : 2 * count());
            int elementCount = listpack.count() - elementsBefore;
            check(count() == elementCount && id.isAfter(lastId));
            if ((flags & DELETED) == 0) {
                lastId.set(id);
                if (liveCount++ == 0) {
                    firstId.set(id);
                }
            }
        }
        check(liveCount == statedLiveCount && !listpack.next());
        if (liveCount == 0) {
            return;
        }

        // After XSETID, servers that keep emptied nodes can add entries below their node's id.
        boolean isCanonical = listpack.isCanonical() && !firstId.isBefore(nodeId);
        stream.appendNode(
                isCanonical ? node : reencode(nodeId, node),
                liveCount,
                isCanonical ? nodeId : firstId,
                firstId);
    }

    private void readHeader(Bytes node) {
        listpack.open(node);
        statedLiveCount = count();
        statedDeletedCount = count();
        nodeFieldCount = count();
        skip(nodeFieldCount);
        check(count() == 0);
    }

    /** Reads the start of an entry into {@link #id}, and returns the entry's flags. */
    private long readFlagsAndId(StreamId nodeId) {
        long flags = count();
        check(flags <= (DELETED | SAME_FIELDS));
        id.set(
                nodeId.millis() + listpack.nextInteger(),
                nodeId.sequence() + listpack.nextInteger());
        return flags;
    }

    /** Returns the live entries of a validated node, with ids relative to {@link #firstId}. */
    private Bytes reencode(StreamId nodeId, Bytes node) {
        var builder = new ListpackBuilder();
        listpack.open(node);
        builder.addInteger(count());
        skip(1);
        builder.addInteger(0);
        copyElements(nodeFieldCount + 2, builder);
        for (long left = statedLiveCount + statedDeletedCount; left > 0; left--) {
            long flags = readFlagsAndId(nodeId);
            boolean hasOwnFields = (flags & SAME_FIELDS) == 0;
            long textCount = hasOwnFields ? 2 * count() : nodeFieldCount;
            if ((flags & DELETED) != 0) {
                skip(textCount + 1);
                continue;
            }
            builder.addInteger(flags);
            builder.addInteger(id.millis() - firstId.millis());
            builder.addInteger(id.sequence() - firstId.sequence());
            if (hasOwnFields) {
                builder.addInteger(textCount / 2);
            }
            copyElements(textCount + 1, builder);
        }
        return builder.build();
    }

    private void copyElements(long elementCount, ListpackBuilder builder) {
        for (long i = 0; i < elementCount; i++) {
            builder.addText(listpack.nextText());
        }
    }

    private long count() {
        long count = listpack.nextInteger();
        check(count >= 0 && count <= Integer.MAX_VALUE);
        return count;
    }

    private void skip(long elements) {
        for (long i = 0; i < elements; i++) {
            check(listpack.next());
        }
    }

    private static void check(boolean condition) {
        RdbException.check(condition, DAMAGED);
    }
}
