package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.Histograms;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream that is saved as one RDB type. All of these encodings have the same layout. */
final class StreamEncoding extends IndirectEncoding {
    private static final int UNSLICED_BYTES = 64 * 1024;
    private static final int SLICE_PAGES = 256;

    private final StoreContext context;
    private final GroupHistograms groupHistograms;
    private final StreamTable table;
    private final int rdbType;
    private final int rdbVersion;

    StreamEncoding(
            StoreContext context,
            StreamTable table,
            GroupHistograms groupHistograms,
            int rdbType,
            int rdbVersion) {
        super(Type.STREAM, "stream");
        this.context = context;
        this.table = table;
        this.groupHistograms = groupHistograms;
        this.rdbType = rdbType;
        this.rdbVersion = rdbVersion;
    }

    /** Gives {@code handle}, if it is still open on {@code stream}, the encoding that suits it. */
    void replaceIfOutdated(KeyHandle handle, StreamData stream) {
        StreamEncoding suitable = table.selectEncoding(stream);
        if (suitable != this && get(handle.body()) == stream) {
            handle.runUncounted(() -> handle.changeEncoding(suitable));
        }
    }

    private StreamData get(long body) {
        return table.get(body);
    }

    @Override
    protected int getRdbVersion(RdbFlavour flavour, boolean hasMemberExpiration) {
        return rdbVersion;
    }

    @Override
    protected long getSize(long body) {
        return get(body).length;
    }

    @Override
    protected void prepareDetails(long body) {
        groupHistograms.prepare(get(body));
    }

    @Override
    protected void countDetails(long body, Histograms histograms, int delta) {
        groupHistograms.count(get(body), histograms, delta);
    }

    @Override
    protected boolean isEmpty(long body) {
        return false;
    }

    @Override
    protected long getMemoryUsage(long body) {
        return get(body).blocks.bytes();
    }

    @Override
    protected long copy(long body) {
        context.budget().reserve(getMemoryUsage(body));
        return table.copyStream(body);
    }

    @Override
    protected boolean freeSlice(long body) {
        if (!get(body).freeSlice()) {
            return false;
        }
        table.remove(body);
        return true;
    }

    @Override
    protected long relocateBody(long body) {
        return body;
    }

    /** The cursor counts pages: the nodes, those of the pending lists, and the producers' logs. */
    @Override
    protected long relocateSlice(long body, long cursor) {
        List<PageDirectory> all = get(body).allPages();
        StreamProducers producers = get(body).producers;
        Collection<ProducerLog> logs = producers == null ? List.of() : producers.getLogs();
        // Listing takes a step for each consumer, so a slice does at least as much useful work.
        long end = cursor + Math.max(SLICE_PAGES, (all.size() + logs.size()) / 8);
        long passed = 0;
        for (PageDirectory pages : all) {
            long stop = Math.min(pages.count(), end - passed);
            for (long page = Math.max(0, cursor - passed); page < stop; page++) {
                pages.relocate((int) page);
            }
            passed += pages.count();
        }
        if (end > passed) {
            long firstLog = Math.max(0, cursor - passed);
            logs.stream()
                    .skip(firstLog)
                    .limit(end - passed - firstLog)
                    .forEach(ProducerLog::relocate);
        }
        return end < passed + logs.size() ? end : 0;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        new StreamSnapshot(get(body), rdbType, true).writeAll(sink);
    }

    @Override
    protected @Nullable ValueSnapshot freeze(long body) {
        StreamData stream = get(body);
        if (stream.blocks.bytes() <= UNSLICED_BYTES) {
            return null;
        }
        ValueSnapshot snapshot =
                LargeStreamSnapshot.accepts(stream)
                        ? new LargeStreamSnapshot(
                                stream, rdbType, new StreamNodeCursor(context, stream))
                        : new StreamSnapshot(stream, rdbType, true);
        stream.blocks.freeze();
        return sink -> {
            boolean complete = snapshot.writeSlice(sink);
            if (complete) {
                stream.blocks.unfreeze();
            }
            return complete;
        };
    }
}
