package dev.aerie.redis.server.check;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.persistence.load.LoadingState;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Locale;

/** A load that prints its progress once a second. */
final class ProgressJob implements LoadingState.Job {
    private static final long INTERVAL_NANOS = 1_000_000_000;

    private final LoadingState.Job job;
    private final Clock clock;
    private final PrintStream out;
    private long reportedNanos;

    ProgressJob(LoadingState.Job job, Clock clock, PrintStream out) {
        this.job = job;
        this.clock = clock;
        this.out = out;
        reportedNanos = clock.nanoTime();
    }

    @Override
    public long getTotalBytes() {
        return job.getTotalBytes();
    }

    @Override
    public long getLoadedBytes() {
        return job.getLoadedBytes();
    }

    @Override
    public boolean loadSlice(int steps) throws IOException {
        if (clock.nanoTime() - reportedNanos >= INTERVAL_NANOS) {
            reportedNanos = clock.nanoTime();
            out.printf(
                    Locale.ROOT,
                    "%3d%%  %,d of %,d bytes%n",
                    100 * getLoadedBytes() / Math.max(getTotalBytes(), 1),
                    getLoadedBytes(),
                    getTotalBytes());
        }
        return job.loadSlice(steps);
    }

    @Override
    public void close() throws IOException {
        job.close();
    }
}
