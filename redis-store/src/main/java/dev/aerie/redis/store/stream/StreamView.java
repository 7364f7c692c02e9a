package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.IdempotenceInfo;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueView;
import java.util.Collection;
import java.util.Collections;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A handle on a stream. */
final class StreamView extends ValueView implements StreamValue {
    private final StoreContext context;
    private final StreamTable streams;
    private final StreamNodeEditor editor;
    private final StreamData emptyStream;
    private final StreamNodeCursor cursor;

    /** Takes the stream that a missing key reads as, which is never written to. */
    StreamView(
            KeyHandle handle,
            StoreContext context,
            StreamTable streams,
            StreamNodeEditor editor,
            StreamData emptyStream) {
        super(handle, Type.STREAM);
        this.context = context;
        this.streams = streams;
        this.editor = editor;
        this.emptyStream = emptyStream;
        this.cursor = new StreamNodeCursor(context, emptyStream);
    }

    private StreamData stream() {
        return checkedEncoding() == null ? emptyStream : streams.get(handle.body());
    }

    /** The stream, ready for a change to its bookkeeping, which does not count as a write. */
    StreamData preserveStream() {
        handle.preserveForSnapshot();
        StreamData stream = stream();
        if (stream.openHandle != handle) { // skips the collector's write barrier in the usual case
            stream.openHandle = handle;
        }
        return stream;
    }

    @Override
    public void create() {
        if (checkedEncoding() == null) {
            handle.beforeWrite(); // may reject the write, so it comes before anything is allocated
            handle.countLastWriteAs(0);
            long body = streams.createStream();
            handle.convert(streams.selectEncoding(streams.get(body)), body);
        }
    }

    @Override
    public long length() {
        return stream().length;
    }

    @Override
    public StreamId firstId() {
        return stream().firstId;
    }

    @Override
    public StreamId lastId() {
        return stream().lastId;
    }

    @Override
    public StreamId maxDeletedId() {
        return stream().maxDeletedId;
    }

    @Override
    public long entriesAdded() {
        return stream().entriesAdded;
    }

    @Override
    public void setHistory(StreamId lastId, StreamId maxDeletedId, long entriesAdded) {
        create();
        StreamData stream = preserveStream();
        stream.markMetadataChanged();
        stream.lastId.set(lastId);
        stream.maxDeletedId.set(maxDeletedId);
        stream.entriesAdded = Math.max(entriesAdded, stream.length);
        for (StreamGroup group : stream.groups.values()) {
            group.setPosition(group.lastDeliveredId(), group.entriesRead()); // clamps the count
        }
    }

    @Override
    public int nodeCount() {
        return stream().nodes.count();
    }

    @Override
    public long maxNodeEntries() {
        return editor.maxNodeEntries();
    }

    @Override
    public void append(StreamId id, Args fields, int from) {
        if (!id.isAfter(lastId()) || (fields.count() - from) % 2 != 0) {
            throw new IllegalArgumentException(
                    "An entry needs a new id, and a value for each field");
        }
        int textBytes = StreamNodeEditor.textBytes(fields, from);
        if (exists()) {
            handle.beforeWrite();
        } else {
            create();
        }
        editor.append(stream(), id, fields, from, textBytes);
    }

    /** Appends a validated {@code node}. The caller must {@link #setHistory} afterwards. */
    void appendNode(Bytes node, int liveCount, StreamId nodeId, StreamId firstId) {
        create();
        handle.beforeWrite();
        StreamData stream = stream();
        long page =
                stream.nodes.insert(
                        stream.nodes.count(), nodeId.millis(), nodeId.sequence(), node.length());
        context.memory().write(page, node);
        if (stream.length == 0) {
            stream.firstId.set(firstId);
        }
        stream.length += liveCount;
    }

    @Override
    public boolean remove(StreamId id) {
        StreamData stream = stream();
        if (!editor.contains(stream, id)) {
            return false;
        }
        handle.beforeWrite();
        editor.removeFound(stream);
        return true;
    }

    @Override
    public long trimToLength(long maxLength, boolean wholeNodes, long limit) {
        return trim(maxLength, null, wholeNodes, limit);
    }

    @Override
    public long trimBefore(StreamId minId, boolean wholeNodes, long limit) {
        return trim(0, minId, wholeNodes, limit);
    }

    private long trim(long maxLength, @Nullable StreamId minId, boolean wholeNodes, long limit) {
        return countTrimmed(editor.trim(preserveStream(), maxLength, minId, wholeNodes, limit));
    }

    @Override
    public long trimMatching(
            long maxLength, StreamId maxId, long limit, Predicate<StreamId> filter) {
        return countTrimmed(editor.trimMatching(preserveStream(), maxLength, maxId, limit, filter));
    }

    private long countTrimmed(long removed) {
        if (removed > 0) {
            handle.beforeWrite(); // only now is it known to count
            handle.countLastWriteAs(removed);
        }
        return removed;
    }

    @Override
    public StreamCursor range(StreamId min, StreamId max) {
        return cursor.open(stream(), min, max, false);
    }

    @Override
    public @Nullable StreamCursor find(StreamId id) {
        return cursor.openAt(stream(), id, handle.version()).next() ? cursor : null;
    }

    @Override
    public StreamCursor reverseRange(StreamId min, StreamId max) {
        return cursor.open(stream(), min, max, true);
    }

    // A group changes without this handle, so the stream is preserved before one is handed out.

    @Override
    public @Nullable ConsumerGroup group(Bytes name) {
        return preserveStream().groups.get(name);
    }

    @Override
    public Collection<ConsumerGroup> groups() {
        return Collections.unmodifiableCollection(preserveStream().groups.values());
    }

    @Override
    public @Nullable StreamGroup createGroup(Bytes name) {
        create();
        StreamData stream = preserveStream();
        if (stream.groups.containsKey(name)) {
            return null;
        }
        var group = new StreamGroup(stream, name);
        stream.add(group);
        stream.markMetadataChanged();
        return group;
    }

    @Override
    public boolean removeGroup(Bytes name) {
        StreamData stream = stream();
        StreamGroup group = stream.groups.get(name);
        if (group == null) {
            return false;
        }
        handle.beforeWrite();
        stream.groups.remove(name);
        stream.nackedCount -= group.nackedCount();
        context.lazyFreeQueue().free(group::freeSlice);
        updateEncoding();
        return true;
    }

    @Override
    public void nack(ConsumerGroup group, StreamId id, long deliveryCount) {
        StreamGroup target = stream().groups.get(group.name());
        if (target != group) {
            throw new IllegalArgumentException("The group does not belong to this stream");
        }
        handle.beforeWrite();
        target.nack(id, deliveryCount);
        updateEncoding();
    }

    void updateEncoding() {
        preserveStream().updateEncoding();
    }

    @Override
    public IdempotenceInfo idempotenceInfo() {
        StreamProducers producers = stream().producers;
        return producers == null ? StreamProducers.UNUSED : producers.getInfo();
    }

    @Override
    public boolean configureIdempotence(int durationSeconds, int maxSize) {
        if (durationSeconds < 1
                || durationSeconds > IdempotenceInfo.MAX_DURATION_SECONDS
                || maxSize < 1
                || maxSize > IdempotenceInfo.MAX_SIZE) {
            throw new IllegalArgumentException(
                    "durationSeconds %d or maxSize %d is out of range"
                            .formatted(durationSeconds, maxSize));
        }
        create();
        IdempotenceInfo info = idempotenceInfo();
        if (durationSeconds == info.durationSeconds() && maxSize == info.maxSize()) {
            return false;
        }
        replaceProducers(
                new IdempotenceInfo(
                        durationSeconds, maxSize, 0, 0, info.addedCount(), info.duplicateCount()));
        return true;
    }

    @Override
    public @Nullable StreamId findIdempotentId(Bytes producer, Bytes iid) {
        StreamProducers producers = stream().producers;
        return producers == null ? null : producers.findEntryId(producer, iid);
    }

    @Override
    public void recordIdempotentId(Bytes producer, Bytes iid, StreamId entryId) {
        getOrCreateProducers().add(producer, iid, entryId);
    }

    @Override
    public void countDuplicate() {
        if (exists()) {
            getOrCreateProducers().countDuplicate();
        }
    }

    /** Returns the state of idempotent XADD, ready for a change. */
    StreamProducers getOrCreateProducers() {
        create();
        StreamData stream = preserveStream();
        stream.markMetadataChanged();
        if (stream.producers == null) {
            replaceProducers(StreamProducers.UNUSED);
        }
        return Objects.requireNonNull(stream.producers);
    }

    /** Lets a loaded stream be saved in an older RDB version if a load would then restore it. */
    void discardUnusedProducers() {
        if (streams.hasDefaultSettings() && idempotenceInfo().equals(StreamProducers.UNUSED)) {
            replaceProducers(null);
        }
    }

    private void replaceProducers(@Nullable IdempotenceInfo info) {
        StreamData stream = preserveStream();
        StreamProducers former = stream.producers;
        stream.producers = info == null ? null : streams.createProducers(stream, info);
        if (former != null) {
            context.lazyFreeQueue().free(former::freeSlice);
        }
        stream.markMetadataChanged();
        stream.updateEncoding();
    }
}
