package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.value.IdempotenceInfo;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbVersions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * All streams of a store, and their encodings. A body is the complement of the stream's index here,
 * so that it is negative and differs from the addresses that are other encodings' bodies.
 */
final class StreamTable {
    private final StoreContext context;
    private final List<@Nullable StreamData> streams = new ArrayList<>();
    private final IntArrayList freeIndexes = new IntArrayList();
    private final ProducerSweeper sweeper = new ProducerSweeper();
    private final StreamEncoding plainEncoding;
    private final StreamEncoding idempotentEncoding;
    private final StreamEncoding nackedEncoding;
    private final Setting<Integer> durationSeconds;
    private final Setting<Integer> maxSize;

    StreamTable(StoreContext context) {
        this.context = context;
        var histograms = new GroupHistograms(context);
        plainEncoding = register(histograms, StreamDecoder.RDB_STREAM_3, RdbFlavour.COMMON_VERSION);
        idempotentEncoding =
                register(histograms, StreamDecoder.RDB_STREAM_4, RdbVersions.STREAM_IDEMPOTENCE);
        nackedEncoding = register(histograms, StreamDecoder.RDB_STREAM_5, RdbVersions.STREAM_NACK);
        durationSeconds =
                Setting.ofInt(
                                "stream-idmp-duration",
                                StreamProducers.DEFAULT_DURATION_SECONDS,
                                1,
                                IdempotenceInfo.MAX_DURATION_SECONDS)
                        .summary(
                                "For how many seconds a new stream tracks each idempotent ID of XADD.")
                        .declareIn(context.settings());
        maxSize =
                Setting.ofInt(
                                "stream-idmp-maxsize",
                                StreamProducers.DEFAULT_MAX_SIZE,
                                1,
                                IdempotenceInfo.MAX_SIZE)
                        .summary("How many idempotent IDs a new stream tracks for each producer.")
                        .declareIn(context.settings());
    }

    private StreamEncoding register(GroupHistograms histograms, int rdbType, int rdbVersion) {
        return context.register(new StreamEncoding(context, this, histograms, rdbType, rdbVersion));
    }

    /** Creates an empty stream with the configured idempotence settings, and returns its body. */
    long createStream() {
        long body = allocateStream();
        if (!hasDefaultSettings()) {
            get(body).producers =
                    createProducers(
                            get(body),
                            new IdempotenceInfo(durationSeconds.get(), maxSize.get(), 0, 0, 0, 0));
        }
        return body;
    }

    boolean hasDefaultSettings() {
        return durationSeconds.get() == StreamProducers.DEFAULT_DURATION_SECONDS
                && maxSize.get() == StreamProducers.DEFAULT_MAX_SIZE;
    }

    long copyStream(long body) {
        long copy = allocateStream();
        get(copy).copyFrom(get(body));
        return copy;
    }

    StreamProducers createProducers(StreamData stream, IdempotenceInfo info) {
        return new StreamProducers(context, sweeper, stream.blocks, info);
    }

    StreamData get(long body) {
        return Objects.requireNonNull(streams.get((int) ~body));
    }

    /** Removes a stream whose content has been freed. */
    void remove(long body) {
        get(body).blocks.addHeapBytes(-StreamData.HEAP_BYTES);
        streams.set((int) ~body, null);
        freeIndexes.addInt((int) ~body);
    }

    /** Returns the encoding with the lowest RDB version that holds {@code stream}. */
    StreamEncoding selectEncoding(StreamData stream) {
        if (stream.nackedCount > 0) {
            return nackedEncoding;
        }
        return stream.producers == null ? plainEncoding : idempotentEncoding;
    }

    boolean runExpirySlice() {
        return sweeper.runSlice();
    }

    private long allocateStream() {
        var stream = new StreamData(context);
        stream.blocks.addHeapBytes(StreamData.HEAP_BYTES);
        if (freeIndexes.isEmpty()) {
            freeIndexes.addInt(streams.size());
            streams.add(null);
        }
        int index = freeIndexes.popInt();
        streams.set(index, stream);
        return ~index;
    }
}
