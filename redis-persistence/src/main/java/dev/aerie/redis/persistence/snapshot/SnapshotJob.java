package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.persistence.rdb.SnapshotEncoder;
import dev.aerie.redis.persistence.snapshot.SnapshotWriterThread.Kind;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.rdb.RdbOutput;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot for one {@link SnapshotTarget}, from request to completion. The event loop only
 * encodes values into chunks here; a {@link SnapshotWriterThread} compresses and writes them.
 */
public final class SnapshotJob {
    /** An encoder, and the chunk that it is filling. */
    private final class EncoderOutput {
        final RdbOutput output;
        final SnapshotEncoder encoder;
        int keyCount;

        /** Each full chunk is sent as {@code chunkKind}. */
        EncoderOutput(Kind chunkKind) {
            output = new RdbOutput(1024, _ -> send(chunkKind));
            encoder = encoderFactory.apply(output);
        }

        void send(Kind kind) {
            writerThread.enqueueChunk(kind, output, keyCount);
            keyCount = 0;
        }
    }

    private final Function<RdbOutput, SnapshotEncoder> encoderFactory;
    private final SnapshotTarget target;
    private final SnapshotWriterThread writerThread;
    private final EncoderOutput mainOutput;

    /** Receives the complete values that arrive while the main output is inside a sliced value. */
    private final EncoderOutput deferredOutput;

    private boolean started;
    private boolean ended;
    private boolean isMainValueSliced;
    private boolean hasDeferredValues;

    SnapshotJob(
            Function<RdbOutput, SnapshotEncoder> encoderFactory,
            SnapshotTarget target,
            SnapshotWriterThread writerThread) {
        this.encoderFactory = encoderFactory;
        this.target = target;
        this.writerThread = writerThread;
        mainOutput = new EncoderOutput(Kind.IN_ORDER);
        deferredOutput = new EncoderOutput(Kind.DEFERRED);
    }

    /**
     * Cancels the snapshot, unless it has just finished. Its target has ended when this returns.
     */
    public void cancel() {
        var cause = new SnapshotManager.CancelledException();
        writerThread.abort(cause);
        end(started ? writerThread.join() : cause);
    }

    boolean hasEnded() {
        return ended;
    }

    void begin(Store store, Map<String, String> aux, List<Bytes> libraries) {
        try {
            target.begin(aux);
            writerThread.start(store.budget());
            started = true;
            mainOutput.encoder.selectVersion(store);
            deferredOutput.encoder.selectVersion(store);
            mainOutput.encoder.begin(store, aux, libraries);
        } catch (IOException e) {
            end(e);
        }
    }

    boolean hasCapacity(boolean ignoresBackPressure) {
        if (ended) {
            mainOutput.output.clear();
            return true;
        }
        mainOutput.output.drainIfFull();
        return writerThread.hasCapacity() && (ignoresBackPressure || target.hasCapacity());
    }

    ValueSink beginKey(SavedKey key, boolean sliced) {
        EncoderOutput encoderOutput = mainOutput;
        if (isMainValueSliced && mainOutput.encoder.isInsideValue() && !sliced) {
            encoderOutput = deferredOutput;
            hasDeferredValues = true;
            abortIfIncomplete(deferredOutput);
            deferredOutput.output.drainIfFull();
        } else {
            mergeDeferredValues();
            isMainValueSliced = sliced;
            mainOutput.output.drainIfFull();
        }
        encoderOutput.keyCount++;
        return encoderOutput.encoder.beginKey(key);
    }

    ValueSink beginAuxiliaryRecord() {
        mergeDeferredValues();
        return mainOutput.encoder.beginAuxiliaryRecord();
    }

    void abort(IOException cause) {
        writerThread.abort(cause);
    }

    void finish() {
        mergeDeferredValues();
        mainOutput.send(mainOutput.encoder.finish() ? Kind.LAST_BEFORE_CHECKSUM : Kind.LAST);
    }

    /** Ends the target if the writer thread has exited. If {@code waits}, blocks until it has. */
    void pollCompletion(boolean waits) {
        if (started && (waits || writerThread.hasEnded())) {
            end(writerThread.join());
        }
    }

    /** Inserts the deferred values between two values of the main output. */
    private void mergeDeferredValues() {
        abortIfIncomplete(mainOutput);
        if (hasDeferredValues) {
            hasDeferredValues = false;
            abortIfIncomplete(deferredOutput);
            deferredOutput.send(Kind.DEFERRED);
            mainOutput.send(Kind.END_OF_SLICED_VALUE);
            deferredOutput.encoder.resetSelectedDatabase();
            mainOutput.encoder.resetSelectedDatabase();
        }
    }

    /** A value stays incomplete if the heap is exhausted. Such a file must never be installed. */
    private void abortIfIncomplete(EncoderOutput encoderOutput) {
        if (encoderOutput.encoder.isInsideValue()) {
            writerThread.abort(new IOException("A value could not be serialized"));
        }
    }

    private void end(@Nullable IOException failure) {
        if (!ended) {
            ended = true;
            target.end(failure);
        }
    }
}
