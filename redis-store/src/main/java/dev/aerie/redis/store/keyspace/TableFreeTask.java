package dev.aerie.redis.store.keyspace;

/**
 * Frees the indexes, records and values of a discarded {@link KeyTable}, a segment in each slice.
 */
final class TableFreeTask implements LazyFreeQueue.FreeTask {
    private final StoreContext context;
    private final RecordLayout records;
    private final KeyTable table;
    private int partition;

    TableFreeTask(StoreContext context, KeyTable table) {
        this.context = context;
        this.records = context.records();
        this.table = table;
    }

    @Override
    public boolean freeSlice() {
        if (!table.noEvictIndex().freeSlice()) {
            return false;
        }
        if (skipUnused()
                && context.keyIndex()
                        .freeSegment(table.rootOfPartition(partition), this::freeRecord)) {
            partition++;
        }
        return !skipUnused();
    }

    private boolean skipUnused() {
        while (partition < table.getPartitionCount() && table.rootOfPartition(partition) == 0) {
            partition++;
        }
        return partition < table.getPartitionCount();
    }

    private void freeRecord(long record) {
        if (context.getEncoding(record) instanceof IndirectEncoding encoding) {
            context.lazyFreeQueue().addPending(-1);
            context.lazyFreeQueue().freeLater(encoding, records.body(record));
        } else {
            if (context.getEncoding(record) instanceof ReferencingEncoding referencing) {
                referencing.release(referencing.getReference(records.valueAddress(record)));
            }
            context.lazyFreeQueue().countFreed();
        }
        context.allocator().free(record, records.bytes(record));
    }
}
