package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.IdempotenceInfo;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import org.jspecify.annotations.Nullable;

/** Reads the end of a stream of RDB type 26 or 27: the state of idempotent XADD. */
final class ProducerDecoder {
    private final RdbInput.StringHolder holder = new RdbInput.StringHolder();

    /** Null until the settings have been read. */
    private @Nullable StreamProducers producers;

    private Bytes producerName = Bytes.EMPTY;
    private long remainingProducerCount;
    private long remainingIidCount;

    void begin() {
        producers = null;
        remainingIidCount = 0;
    }

    /** As {@code ValueDecoder.decodeStep}. */
    boolean decodeStep(RdbInput in, StreamView stream) {
        StreamProducers loaded = producers;
        if (loaded == null) {
            readSettings(in, stream);
        } else if (remainingIidCount > 0) {
            readIid(in, loaded);
        } else if (remainingProducerCount > 0) {
            readProducer(in, loaded);
        } else {
            loaded.setCounters(in.readLength(), in.readLength());
            stream.discardUnusedProducers();
            producers = null;
            return true;
        }
        return false;
    }

    private void readSettings(RdbInput in, StreamView stream) {
        long durationSeconds = in.readLength();
        long maxSize = in.readLength();
        remainingProducerCount = in.readCount();
        RdbException.check(
                durationSeconds >= 1 && durationSeconds <= IdempotenceInfo.MAX_DURATION_SECONDS,
                "Stream IDMP duration out of range");
        RdbException.check(
                maxSize >= 1 && maxSize <= IdempotenceInfo.MAX_SIZE,
                "Stream IDMP max entries out of range");
        stream.configureIdempotence((int) durationSeconds, (int) maxSize);
        producers = stream.getOrCreateProducers();
    }

    private void readProducer(RdbInput in, StreamProducers loaded) {
        producerName = in.readString(holder).copy();
        remainingIidCount = in.readCount();
        RdbException.check(
                remainingIidCount == 0 || !loaded.hasProducer(producerName),
                "Duplicate stream producer detected");
        remainingProducerCount--;
    }

    private void readIid(RdbInput in, StreamProducers loaded) {
        Bytes iid = in.readString(holder);
        var entryId = StreamId.of(in.readLength(), in.readLength());
        if (!loaded.isExpired(entryId)) {
            loaded.add(producerName, iid, entryId);
        }
        remainingIidCount--;
    }
}
