package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.value.IdempotenceInfo;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A frozen stream, in the order of RDB type 21, 26 or 27. It copies the counters and the page
 * directories; the pages themselves must stay unchanged until it has been written.
 */
final class StreamSnapshot implements ValueSnapshot {
    private static final int SLICE_BYTES = 256 * 1024;

    /** The fixed cost of one step or pending entry, as an equivalent number of bytes. */
    private static final int STEP_COST_BYTES = 128;

    @FunctionalInterface
    private interface PageWriter {
        /** Writes the page with this index, and returns its cost in bytes. */
        long writePage(int page, ValueSink sink);
    }

    private final Memory memory;
    private final Listpacks listpacks;
    private final OffHeapBytes nodeBytes;
    private final ArrayDeque<ValueSnapshot> steps = new ArrayDeque<>();
    private final int rdbType;
    private long budgetBytes;

    /** Without entries, its ids are those of a new stream, so that any entry can be added. */
    StreamSnapshot(StreamData stream, int rdbType, boolean hasEntries) {
        this.rdbType = rdbType;
        memory = stream.blocks.memory();
        listpacks = new Listpacks(memory);
        nodeBytes = new OffHeapBytes(memory);
        addPart(out -> out.writeHeader(rdbType));
        if (hasEntries) {
            PageDirectory.Listing nodes = stream.nodes.createListing();
            addNumber(nodes.count());
            addPages(nodes, (node, sink) -> writeNode(nodes.id(node), nodes.address(node), sink));
        } else {
            addNumber(0);
        }
        addNumber(hasEntries ? stream.length : 0);
        for (StreamId id : List.of(stream.lastId, stream.firstId, stream.maxDeletedId)) {
            addId(hasEntries ? id : StreamId.MIN);
        }
        addNumber(stream.entriesAdded);
        addNumber(stream.groups.size());
        stream.groups.values().forEach(this::addGroup);
        if (rdbType >= StreamDecoder.RDB_STREAM_4) {
            addProducers(stream.producers);
        }
    }

    @Override
    public boolean writeSlice(ValueSink sink) {
        budgetBytes = SLICE_BYTES;
        while (budgetBytes > 0 && !steps.isEmpty()) {
            budgetBytes -= STEP_COST_BYTES;
            if (steps.element().writeSlice(sink)) {
                steps.remove();
            }
        }
        if (steps.isEmpty()) {
            sink.end();
        }
        return steps.isEmpty();
    }

    private void addGroup(StreamGroup group) {
        addPart(out -> out.writeString(group.name()));
        addId(group.lastDeliveredId());
        addNumber(group.entriesRead());
        addTable(group.deliveries(), StreamGroup.RECORD_BYTES);
        addNumber(group.consumersByName().size());
        for (StreamGroup.GroupConsumer consumer : group.consumersByName()) {
            long seenTime = consumer.seenTime();
            long activeTime = consumer.activeTime();
            addPart(out -> {
                out.writeString(consumer.name());
                out.writeFixed(seenTime, Long.BYTES);
                out.writeFixed(activeTime, Long.BYTES);
            });
            addTable(consumer.ids(), IdTable.ID_BYTES);
        }
        if (rdbType >= StreamDecoder.RDB_STREAM_5) {
            addNackedIds(group);
        }
    }

    private void addNackedIds(StreamGroup group) {
        addNumber(group.nackedCount());
        PageDirectory.Listing pages = group.getOrderIndex().pages().createListing();
        addPages(
                pages,
                (page, sink) -> {
                    long address = pages.address(page);
                    sink.write(out -> writeNackedIds(address, out));
                    return (long) memory.getInt(address) * STEP_COST_BYTES;
                });
    }

    private void writeNackedIds(long page, RdbValueOutput out) {
        long record = page + IdTable.FIRST_RECORD;
        for (int left = memory.getInt(page);
                left > 0 && memory.getLong(record) == DeliveryOrder.NACKED_RANK;
                left--, record += DeliveryOrder.INDEX_RECORD_BYTES) {
            long id = record + IdTable.ID_BYTES;
            writeRawId(memory.getLong(id), memory.getLong(id + Long.BYTES), out);
        }
    }

    private void addProducers(@Nullable StreamProducers producers) {
        IdempotenceInfo info = producers == null ? StreamProducers.UNUSED : producers.getInfo();
        List<ProducerLog.Frozen> logs = producers == null ? List.of() : producers.freeze();
        addNumber(info.durationSeconds());
        addNumber(info.maxSize());
        addNumber(logs.size());
        addSteps(
                logs.size(),
                (index, sink) -> {
                    ProducerLog.Frozen log = logs.get(index);
                    sink.write(out -> log.write(memory, out));
                    return log.end() - log.start();
                });
        addNumber(info.addedCount());
        addNumber(info.duplicateCount());
    }

    private void addTable(IdTable table, int recordBytes) {
        addNumber(table.size());
        PageDirectory.Listing pages = table.pages().createListing();
        addPages(
                pages,
                (page, sink) -> {
                    long address = pages.address(page);
                    sink.write(out -> writeRecords(address, recordBytes, out));
                    return (long) memory.getInt(address) * STEP_COST_BYTES;
                });
    }

    private void addId(StreamId id) {
        addNumber(id.millis());
        addNumber(id.sequence());
    }

    private void addNumber(long number) {
        addPart(out -> out.writeLength(number));
    }

    private void addPart(ValuePart part) {
        steps.add(sink -> {
            sink.write(part);
            return true;
        });
    }

    private void addPages(PageDirectory.Listing pages, PageWriter writer) {
        addSteps(pages.count(), writer);
    }

    private void addSteps(int pageCount, PageWriter writer) {
        if (pageCount > 0) {
            steps.add(
                    new ValueSnapshot() {
                        private int page;

                        @Override
                        public boolean writeSlice(ValueSink sink) {
                            budgetBytes -= writer.writePage(page++, sink);
                            return page == pageCount;
                        }
                    });
        }
    }

    private int writeNode(StreamId id, long listpack, ValueSink sink) {
        int length = listpacks.bytes(listpack);
        sink.write(out -> {
            out.beginString(IdTable.ID_BYTES);
            writeRawId(id.millis(), id.sequence(), out);
            out.writeString(nodeBytes.wrap(listpack, length));
        });
        return length;
    }

    private void writeRecords(long page, int recordBytes, RdbValueOutput out) {
        long record = page + IdTable.FIRST_RECORD;
        for (int left = memory.getInt(page); left > 0; left--, record += recordBytes) {
            writeRawId(memory.getLong(record), memory.getLong(record + Long.BYTES), out);
            if (recordBytes == StreamGroup.RECORD_BYTES) {
                out.writeFixed(memory.getLong(record + StreamGroup.DELIVERY_TIME), Long.BYTES);
                out.writeLength(memory.getLong(record + StreamGroup.DELIVERY_COUNT));
            }
        }
    }

    /** A raw id is big-endian. */
    private static void writeRawId(long millis, long sequence, RdbValueOutput out) {
        out.writeFixed(Long.reverseBytes(millis), Long.BYTES);
        out.writeFixed(Long.reverseBytes(sequence), Long.BYTES);
    }
}
