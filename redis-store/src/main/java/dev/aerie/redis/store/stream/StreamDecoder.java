package dev.aerie.redis.store.stream;

import static dev.aerie.redis.store.stream.IdTable.ID_BYTES;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stream: its nodes, its counters, and each group with its deliveries and consumers.
 * Counters that contradict each other are accepted, since servers save them; the store clamps them.
 */
final class StreamDecoder implements ValueDecoder {
    static final int RDB_STREAM_3 = 21;

    private static final int RDB_STREAM_1 = 15;
    private static final int RDB_STREAM_2 = 19;

    /** Redis 8.6: adds the settings and the state of idempotent producers. */
    static final int RDB_STREAM_4 = 26;

    /** Redis 8.8: adds each group's NACKed entries. */
    static final int RDB_STREAM_5 = 27;

    private static final String STRAY_DELIVERY =
            "A pending entry does not have exactly one consumer";

    /** What the next step reads. */
    private enum Part {
        NODE_COUNT,
        NODES,
        GROUPS,
        DELIVERIES,
        CONSUMERS,
        CONSUMER_IDS,
        NACKED_IDS,
        PRODUCERS
    }

    private final StreamNodeValidator nodes = new StreamNodeValidator();
    private final RdbInput.StringHolder first = new RdbInput.StringHolder();
    private final RdbInput.StringHolder second = new RdbInput.StringHolder();

    private final ProducerDecoder producers = new ProducerDecoder();

    /** The number of the group's pending entries whose owner has not been read yet. */
    private long unassignedCount;

    private int code;
    private Part part = Part.NODE_COUNT;
    private long itemsLeft;
    private long groupsLeft;
    private long consumersLeft;
    private @Nullable StreamGroup group;

    /** The owner of the IDs being read, or null for the NACKed ones. */
    private StreamGroup.@Nullable GroupConsumer consumer;

    static boolean decodes(int code, RdbFlavour flavour) {
        return switch (code) {
            case RDB_STREAM_1, RDB_STREAM_2, RDB_STREAM_3 -> true;
            case RDB_STREAM_4, RDB_STREAM_5 -> flavour == RdbFlavour.REDIS;
            default -> false;
        };
    }

    @Override
    public Type<?> beginValue(int typeCode, RdbFlavour flavour, RdbInput in) {
        code = typeCode;
        part = Part.NODE_COUNT;
        producers.begin();
        nodes.begin();
        return Type.STREAM;
    }

    @Override
    public boolean decodeStep(RdbInput in, Value value) {
        var stream = (StreamView) value;
        stream.preserveStream(); // the group and the producers of earlier steps change without
        // the handle
        switch (part) {
            case NODE_COUNT -> {
                itemsLeft = in.readCount();
                stream.create();
                part = Part.NODES;
            }
            case NODES -> {
                if (itemsLeft == 0) {
                    readCounters(in, stream);
                } else {
                    nodes.add(stream, idOf(in.readString(first)), in.readString(second));
                    itemsLeft--;
                }
            }
            case GROUPS -> {
                if (groupsLeft > 0) {
                    readGroup(in, stream);
                } else if (code >= RDB_STREAM_4) {
                    part = Part.PRODUCERS;
                } else {
                    return true;
                }
            }
            case DELIVERIES -> {
                if (itemsLeft == 0) {
                    consumersLeft = in.readCount();
                    part = Part.CONSUMERS;
                } else {
                    readDelivery(in);
                }
            }
            case CONSUMERS -> {
                if (consumersLeft == 0) {
                    itemsLeft = code >= RDB_STREAM_5 ? in.readCount() : 0;
                    consumer = null;
                    part = Part.NACKED_IDS;
                } else {
                    readConsumer(in, getGroup());
                }
            }
            case CONSUMER_IDS -> {
                if (itemsLeft == 0) {
                    part = Part.CONSUMERS;
                } else {
                    readOwnedId(in);
                }
            }
            case NACKED_IDS -> {
                if (itemsLeft == 0) {
                    RdbException.check(unassignedCount == 0, STRAY_DELIVERY);
                    stream.updateEncoding();
                    group = null;
                    part = Part.GROUPS;
                } else {
                    readOwnedId(in);
                }
            }
            case PRODUCERS -> {
                return producers.decodeStep(in, stream);
            }
        }
        return false;
    }

    private void readCounters(RdbInput in, StreamView stream) {
        long length = in.readLength();
        StreamId lastId = readId(in);
        StreamId maxDeletedId = StreamId.MIN;
        long entriesAdded = length;
        if (code != RDB_STREAM_1) {
            readId(in); // The first entry's ID, which is also in the nodes.
            maxDeletedId = readId(in);
            entriesAdded = in.readLength();
            if (entriesAdded < 0) { // XADD passed 2^63 - 1 on the server that saved it
                entriesAdded = Long.MAX_VALUE;
            }
        }
        groupsLeft = in.readCount();
        RdbException.check(
                length == stream.length() && !lastId.isBefore(nodes.lastId()),
                "A stream's length or last id does not match its entries");
        stream.setHistory(lastId, maxDeletedId, entriesAdded);
        part = Part.GROUPS;
    }

    private void readGroup(RdbInput in, StreamView stream) {
        Bytes groupName = in.readString(first).copy();
        StreamId lastDeliveredId = readId(in);
        long entriesRead =
                code == RDB_STREAM_1 ? stream.entriesUpTo(lastDeliveredId) : in.readLength();
        itemsLeft = in.readCount();
        group = stream.createGroup(groupName);
        RdbException.check(group != null, "Duplicate consumer group detected");
        unassignedCount = itemsLeft;
        getGroup().setPosition(lastDeliveredId, entriesRead);
        groupsLeft--;
        part = Part.DELIVERIES;
    }

    private void readDelivery(RdbInput in) {
        StreamId id = idOf(in.readRaw(ID_BYTES, first));
        RdbException.check(
                getGroup().loadDelivery(id, in.readFixed(Long.BYTES), in.readLength()),
                "Duplicate pending entry detected");
        itemsLeft--;
    }

    private void readConsumer(RdbInput in, StreamGroup owner) {
        Bytes consumerName = in.readString(first).copy();
        long seenTime = in.readFixed(Long.BYTES);
        long activeTime = code >= RDB_STREAM_3 ? in.readFixed(Long.BYTES) : seenTime;
        itemsLeft = in.readCount();
        RdbException.check(
                owner.consumer(consumerName) == null, "Duplicate stream consumer detected");
        consumer = owner.createConsumer(consumerName, seenTime);
        consumer.setActiveTime(activeTime);
        consumersLeft--;
        part = Part.CONSUMER_IDS;
    }

    private void readOwnedId(RdbInput in) {
        StreamId id = idOf(in.readRaw(ID_BYTES, first));
        RdbException.check(getGroup().loadOwner(id, consumer), STRAY_DELIVERY);
        unassignedCount--;
        itemsLeft--;
    }

    private StreamGroup getGroup() {
        return Objects.requireNonNull(group);
    }

    private static StreamId readId(RdbInput in) {
        return StreamId.of(in.readLength(), in.readLength());
    }

    private static StreamId idOf(Bytes bigEndian) {
        RdbException.check(bigEndian.length() == ID_BYTES, "A stream id does not have 16 bytes");
        var id = ByteBuffer.wrap(bigEndian.array(), bigEndian.offset(), ID_BYTES);
        return StreamId.of(id.getLong(), id.getLong());
    }
}
