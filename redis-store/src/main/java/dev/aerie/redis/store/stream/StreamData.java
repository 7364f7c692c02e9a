package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One stream: its counters and groups on the heap, and its entries and pending lists off it. */
final class StreamData {
    /** This object, its parts and its slot in the table of streams. */
    static final int HEAP_BYTES = 296;

    private static final int SLICE_GROUPS = 8;

    final StreamAllocator blocks;
    final PageDirectory nodes;
    final MutableStreamId firstId = new MutableStreamId();
    final MutableStreamId lastId = new MutableStreamId();
    final MutableStreamId maxDeletedId = new MutableStreamId();
    final TreeMap<Bytes, StreamGroup> groups = new TreeMap<>();
    long length;
    long entriesAdded;

    /** Whether the {@link GroupHistograms} of its database count it. */
    boolean isInHistograms;

    /** The sum over its groups. */
    long nackedCount;

    /** Null while the stream has the built-in idempotence settings and has never used them. */
    @Nullable StreamProducers producers;

    /**
     * How many bytes of entries at the start of the first node are known to be deleted. A capped
     * stream would otherwise pass them all at each addition.
     */
    int trimmedBytes;

    /** The handle through which the groups were last returned. Null while a copy is built. */
    @Nullable KeyHandle openHandle;

    StreamData(StoreContext context) {
        blocks = new StreamAllocator(context);
        nodes = new PageDirectory(blocks);
    }

    /** Fills this stream, which is new, with a copy of another. */
    void copyFrom(StreamData source) {
        nodes.copyFrom(source.nodes);
        firstId.set(source.firstId);
        lastId.set(source.lastId);
        maxDeletedId.set(source.maxDeletedId);
        length = source.length;
        entriesAdded = source.entriesAdded;
        nackedCount = source.nackedCount;
        producers = source.producers == null ? null : source.producers.copy(blocks);
        for (StreamGroup group : source.groups.values()) {
            add(group.copy(this));
        }
    }

    void markMetadataChanged() {
        if (openHandle != null) {
            openHandle.markMetadataChanged();
        }
    }

    /** Switches the open key to the encoding with the lowest RDB version that holds this stream. */
    void updateEncoding() {
        if (openHandle != null && openHandle.encoding() instanceof StreamEncoding current) {
            current.replaceIfOutdated(openHandle, this);
        }
    }

    void add(StreamGroup group) {
        groups.put(group.name(), group);
    }

    /** The nodes and the pages of every pending list. */
    List<PageDirectory> allPages() {
        var all = new ArrayList<>(List.of(nodes));
        for (StreamGroup group : groups.values()) {
            all.add(group.deliveries().pages());
            all.add(group.getOrderIndex().pages());
            group.consumersByName().forEach(member -> all.add(member.ids().pages()));
        }
        return all;
    }

    /** Frees a slice of the nodes and groups, and returns whether all are freed. */
    boolean freeSlice() {
        if (!nodes.freeSlice() || (producers != null && !producers.freeSlice())) {
            return false;
        }
        producers = null;
        for (int i = 0; !groups.isEmpty(); i++) {
            if (i == SLICE_GROUPS || !groups.firstEntry().getValue().freeSlice()) {
                return false;
            }
            groups.pollFirstEntry();
        }
        return true;
    }
}
