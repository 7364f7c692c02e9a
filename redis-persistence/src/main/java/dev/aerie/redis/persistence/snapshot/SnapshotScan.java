package dev.aerie.redis.persistence.snapshot;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.snapshot.SavedKey;
import dev.aerie.redis.store.snapshot.SnapshotSink;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Distributes the store's snapshot to every job that was requested before it began. */
final class SnapshotScan implements SnapshotSink {
    private final SnapshotJob[] jobs;
    private final Tee wholeValueSink;
    private final Tee slicedValueSink;
    private final long totalKeys;
    private long savedKeys;
    private boolean ignoresBackPressure;

    SnapshotScan(List<SnapshotJob> jobs, long totalKeys) {
        this.jobs = jobs.toArray(SnapshotJob[]::new);
        this.totalKeys = totalKeys;
        wholeValueSink = new Tee(jobs.size());
        slicedValueSink = new Tee(jobs.size());
    }

    long totalKeys() {
        return totalKeys;
    }

    long savedKeys() {
        return savedKeys;
    }

    /** Makes the scan ignore {@link SnapshotTarget#hasCapacity} from now on. */
    @Override
    public void disableBackPressure() {
        ignoresBackPressure = true;
    }

    boolean hasActiveJob() {
        for (SnapshotJob job : jobs) {
            if (!job.hasEnded()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean hasCapacity() {
        boolean hasCapacity = true;
        for (SnapshotJob job : jobs) {
            hasCapacity &= job.hasCapacity(ignoresBackPressure);
        }
        return hasCapacity;
    }

    @Override
    public ValueSink beginKey(SavedKey key, boolean isSliced) {
        savedKeys++;
        if (jobs.length == 1) {
            return jobs[0].beginKey(key, isSliced);
        }
        Tee tee = isSliced ? slicedValueSink : wholeValueSink;
        for (int i = 0; i < jobs.length; i++) {
            tee.sinks[i] = jobs[i].beginKey(key, isSliced);
        }
        return tee;
    }

    @Override
    public ValueSink beginAuxiliaryRecord() {
        for (int i = 0; i < jobs.length; i++) {
            slicedValueSink.sinks[i] = jobs[i].beginAuxiliaryRecord();
        }
        return slicedValueSink;
    }

    @Override
    public void fail(RuntimeException cause) {
        for (SnapshotJob job : jobs) {
            job.abort(new IOException(cause.getMessage(), cause));
        }
    }

    @Override
    public void finish() {
        for (SnapshotJob job : jobs) {
            job.finish();
        }
    }

    private static final class Tee implements ValueSink {
        private final ValueSink[] sinks;

        Tee(int count) {
            sinks = new ValueSink[count];
        }

        @Override
        public void write(ValuePart part) {
            for (ValueSink sink : sinks) {
                sink.write(part);
            }
        }

        @Override
        public @Nullable Bytes getKey() {
            return sinks[0].getKey();
        }

        @Override
        public boolean hasRdbTarget() {
            return Arrays.stream(sinks).anyMatch(ValueSink::hasRdbTarget);
        }

        @Override
        public boolean hasCommandTarget() {
            return Arrays.stream(sinks).anyMatch(ValueSink::hasCommandTarget);
        }

        @Override
        public void end() {
            for (ValueSink sink : sinks) {
                sink.end();
            }
        }
    }
}
