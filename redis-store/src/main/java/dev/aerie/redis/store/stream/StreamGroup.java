package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamConsumer;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.memory.Memory;
import java.util.Collection;
import java.util.Collections;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A consumer group. Its pending list holds all that is known of each delivery, and each consumer
 * has a table of its own ids, so that its history is read without passing those of the others.
 *
 * <pre>
 * record: id (16) | delivery time (8) | delivery count (8) | consumer ID (8) | delivery number (8)
 * </pre>
 */
final class StreamGroup implements ConsumerGroup {
    static final int DELIVERY_TIME = 16;
    static final int DELIVERY_COUNT = 24;
    static final int DELIVERY_NUMBER = 40;
    static final int RECORD_BYTES = 48;

    private static final int CONSUMER = 32;
    private static final int SLICE_CONSUMERS = 32;

    /** The consumer ID of a NACKed entry. */
    private static final long NACKED = -1;

    /** The consumer ID of an entry whose owner has not been loaded yet. */
    private static final long UNASSIGNED = -2;

    // The objects behind a group and a consumer, with their entries in the maps but not their
    // names.
    private static final int GROUP_HEAP_BYTES = 800;
    private static final int CONSUMER_HEAP_BYTES = 240;

    private final StreamData stream;
    private final StreamAllocator blocks;
    private final Memory memory;
    private final Bytes name;
    private final IdTable deliveries;
    private final DeliveryOrder order;
    private final TreeMap<Bytes, GroupConsumer> consumersByName = new TreeMap<>();
    private final Long2ObjectHashMap<GroupConsumer> consumersById = new Long2ObjectHashMap<>();
    private final MutableStreamId lastDeliveredId = new MutableStreamId();
    private final Delivery found = new Delivery();
    private long entriesRead = UNKNOWN;
    private long nextConsumerId;
    private long nackedCount;

    StreamGroup(StreamData stream, Bytes name) {
        this.stream = stream;
        this.blocks = stream.blocks;
        this.memory = blocks.memory();
        this.name = name.copy();
        this.deliveries = new IdTable(blocks, RECORD_BYTES);
        this.order = new DeliveryOrder(blocks, deliveries);
        blocks.addHeapBytes(GROUP_HEAP_BYTES + (long) name.length());
    }

    IdTable deliveries() {
        return deliveries;
    }

    IdTable getOrderIndex() {
        return order.getIndex();
    }

    static boolean isNacked(Memory memory, long record) {
        return memory.getLong(record + CONSUMER) == NACKED;
    }

    Collection<GroupConsumer> consumersByName() {
        return consumersByName.values();
    }

    @Override
    public Bytes name() {
        return name;
    }

    @Override
    public StreamId lastDeliveredId() {
        return lastDeliveredId;
    }

    @Override
    public long entriesRead() {
        return entriesRead;
    }

    @Override
    public void setPosition(StreamId id, long read) {
        stream.markMetadataChanged();
        lastDeliveredId.set(id);
        entriesRead = Math.clamp(read, UNKNOWN, stream.entriesAdded);
    }

    @Override
    public @Nullable StreamConsumer consumer(Bytes consumerName) {
        return consumersByName.get(consumerName);
    }

    @Override
    public Collection<StreamConsumer> consumers() {
        return Collections.unmodifiableCollection(consumersByName.values());
    }

    @Override
    public GroupConsumer createConsumer(Bytes consumerName, long seenTime) {
        if (consumersByName.containsKey(consumerName)) {
            throw new IllegalArgumentException("The consumer exists");
        }
        stream.markMetadataChanged();
        return addConsumer(consumerName.copy(), nextConsumerId++, seenTime);
    }

    @Override
    public boolean removeConsumer(Bytes consumerName) {
        GroupConsumer consumer = consumersByName.get(consumerName);
        if (consumer == null) {
            return false;
        }
        while (consumer.ids.size() > 0) { // from the back, where nothing has to move
            consumer.ids.readId(consumer.ids.last(), found.id);
            acknowledge(found.id);
        }
        stream.markMetadataChanged();
        deleteConsumer(consumer);
        return true;
    }

    @Override
    public long pendingCount() {
        return deliveries.size();
    }

    @Override
    public @Nullable Pending pending(StreamId id) {
        return readPending(deliveries.find(id));
    }

    @Override
    public @Nullable Pending pendingFrom(StreamId id) {
        return readPending(deliveries.next(id, true));
    }

    @Override
    public @Nullable Pending pendingAfter(StreamId id) {
        return readPending(deliveries.next(id, false));
    }

    @Override
    public @Nullable Pending lastPending() {
        return readPending(deliveries.last());
    }

    @Override
    public PendingCursor pendingByAge() {
        LongSupplier records = order.openCursor();
        return () -> readPending(records.getAsLong());
    }

    @Override
    public long nackedCount() {
        return nackedCount;
    }

    @Override
    public boolean acknowledge(StreamId id) {
        long record = deliveries.find(id);
        if (record == IdTable.NONE) {
            return false;
        }
        order.remove(record);
        removeFromOwner(memory.getLong(record + CONSUMER), id);
        deliveries.remove(id);
        stream.markMetadataChanged();
        return true;
    }

    /** The caller must then {@linkplain StreamData#updateEncoding update the encoding}. */
    void nack(StreamId id, long deliveryCount) {
        putDelivery(id, 0, deliveryCount, NACKED);
    }

    /** Adds an entry without an owner, or returns false if {@code id} is pending already. */
    boolean loadDelivery(StreamId id, long deliveryTime, long deliveryCount) {
        long sizeBefore = deliveries.size();
        putDelivery(id, deliveryTime, deliveryCount, UNASSIGNED);
        return deliveries.size() > sizeBefore;
    }

    /**
     * Gives a loaded entry to {@code consumer}, or NACKs it if that is null. Returns false unless
     * {@code id} is pending and has had no owner.
     */
    boolean loadOwner(StreamId id, @Nullable GroupConsumer consumer) {
        long record = deliveries.find(id);
        if (record == IdTable.NONE || memory.getLong(record + CONSUMER) != UNASSIGNED) {
            return false;
        }
        if (consumer == null) {
            nack(id, memory.getLong(record + DELIVERY_COUNT));
        } else {
            memory.putLong(deliveries.put(id) + CONSUMER, consumer.consumerId);
            consumer.ids.put(id);
        }
        return true;
    }

    private void putDelivery(StreamId id, long deliveryTime, long deliveryCount, long consumerId) {
        stream.markMetadataChanged();
        long sizeBefore = deliveries.size();
        long record = deliveries.put(id);
        long formerConsumerId = UNASSIGNED;
        if (deliveries.size() == sizeBefore) {
            formerConsumerId = memory.getLong(record + CONSUMER);
            order.remove(record);
        }
        memory.putLong(record + DELIVERY_TIME, deliveryTime);
        memory.putLong(record + DELIVERY_COUNT, deliveryCount);
        memory.putLong(record + CONSUMER, consumerId);
        order.add(record, id);
        if (consumerId != formerConsumerId) {
            removeFromOwner(formerConsumerId, id);
            addToOwner(consumerId, id);
        }
    }

    private void addToOwner(long consumerId, StreamId id) {
        if (consumerId == NACKED) {
            nackedCount++;
            stream.nackedCount++;
        } else if (consumerId != UNASSIGNED) {
            getConsumer(consumerId).ids.put(id);
        }
    }

    private void removeFromOwner(long consumerId, StreamId id) {
        if (consumerId == NACKED) {
            nackedCount--;
            if (--stream.nackedCount == 0) {
                stream.updateEncoding();
            }
        } else if (consumerId != UNASSIGNED) {
            getConsumer(consumerId).ids.remove(id);
        }
    }

    /** An independent copy, in the memory of another stream. */
    StreamGroup copy(StreamData target) {
        var copy = new StreamGroup(target, name);
        copy.setPosition(lastDeliveredId, entriesRead);
        copy.nextConsumerId = nextConsumerId;
        copy.nackedCount = nackedCount;
        copy.deliveries.copyFrom(deliveries);
        copy.order.copyFrom(order);
        for (GroupConsumer consumer : consumersByName.values()) {
            GroupConsumer duplicate =
                    copy.addConsumer(consumer.name, consumer.consumerId, consumer.seenTime);
            duplicate.activeTime = consumer.activeTime;
            duplicate.ids.copyFrom(consumer.ids);
        }
        return copy;
    }

    /** Frees a slice of a discarded group, and returns whether it is completely freed. */
    boolean freeSlice() {
        if (!deliveries.pages().freeSlice() || !order.getIndex().pages().freeSlice()) {
            return false;
        }
        for (int i = 0; !consumersByName.isEmpty(); i++) {
            GroupConsumer consumer = consumersByName.firstEntry().getValue();
            if (i == SLICE_CONSUMERS || !consumer.ids.pages().freeSlice()) {
                return false;
            }
            deleteConsumer(consumer);
        }
        blocks.addHeapBytes(-GROUP_HEAP_BYTES - (long) name.length());
        return true;
    }

    private GroupConsumer addConsumer(Bytes consumerName, long number, long seenTime) {
        var consumer = new GroupConsumer(consumerName, number, seenTime);
        consumersByName.put(consumerName, consumer);
        consumersById.put(number, consumer);
        blocks.addHeapBytes(CONSUMER_HEAP_BYTES + (long) consumerName.length());
        return consumer;
    }

    private void deleteConsumer(GroupConsumer consumer) {
        consumersByName.remove(consumer.name);
        consumersById.remove(consumer.consumerId);
        blocks.addHeapBytes(-CONSUMER_HEAP_BYTES - (long) consumer.name.length());
    }

    private GroupConsumer getConsumer(long number) {
        return Objects.requireNonNull(consumersById.get(number));
    }

    private @Nullable Pending readPending(long record) {
        if (record == IdTable.NONE) {
            return null;
        }
        deliveries.readId(record, found.id);
        found.time = memory.getLong(record + DELIVERY_TIME);
        found.count = memory.getLong(record + DELIVERY_COUNT);
        found.consumerNumber = memory.getLong(record + CONSUMER);
        return found;
    }

    private final class Delivery implements Pending {
        private final MutableStreamId id = new MutableStreamId();
        private long time;
        private long count;
        private long consumerNumber;

        @Override
        public StreamId id() {
            return id;
        }

        @Override
        public @Nullable StreamConsumer consumer() {
            return consumerNumber == NACKED ? null : getConsumer(consumerNumber);
        }

        @Override
        public long deliveryTime() {
            return time;
        }

        @Override
        public long deliveryCount() {
            return count;
        }
    }

    /** A consumer of this group. */
    final class GroupConsumer implements StreamConsumer {
        private final Bytes name;
        private final long consumerId;
        private final IdTable ids = new IdTable(blocks, IdTable.ID_BYTES);
        private long seenTime;
        private long activeTime = NEVER;

        private GroupConsumer(Bytes name, long id, long seenTime) {
            this.name = name;
            this.consumerId = id;
            this.seenTime = seenTime;
        }

        IdTable ids() {
            return ids;
        }

        @Override
        public Bytes name() {
            return name;
        }

        @Override
        public long seenTime() {
            return seenTime;
        }

        @Override
        public void setSeenTime(long unixMillis) {
            seenTime = unixMillis;
        }

        @Override
        public long activeTime() {
            return activeTime;
        }

        @Override
        public void setActiveTime(long unixMillis) {
            activeTime = unixMillis;
        }

        @Override
        public void assign(StreamId id, long deliveryTime, long deliveryCount) {
            putDelivery(id, deliveryTime, deliveryCount, consumerId);
        }

        @Override
        public long pendingCount() {
            return ids.size();
        }

        @Override
        public @Nullable Pending pendingFrom(StreamId id) {
            return findPending(ids.next(id, true));
        }

        @Override
        public @Nullable Pending pendingAfter(StreamId id) {
            return findPending(ids.next(id, false));
        }

        private @Nullable Pending findPending(long idRecord) {
            if (idRecord == IdTable.NONE) {
                return null;
            }
            ids.readId(idRecord, found.id);
            return pending(found.id);
        }
    }
}
