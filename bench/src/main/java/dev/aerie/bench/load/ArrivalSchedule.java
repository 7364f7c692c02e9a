package dev.aerie.bench.load;

import java.util.SplittableRandom;

/**
 * The scheduled send time of each batch. Latency is measured from that time rather than from the
 * actual send, which avoids coordinated omission.
 */
interface ArrivalSchedule {
    /** A closed loop: a batch is scheduled as soon as a connection is idle. */
    ArrivalSchedule CLOSED_LOOP = nowNanos -> nowNanos;

    long getScheduledNanos(long nowNanos);

    /** Advances to the next batch. */
    default void advance() {}

    /** Returns an open loop: Poisson arrivals, independent of the server's progress. */
    static ArrivalSchedule createPoisson(double batchesPerSecond, long startNanos) {
        return new ArrivalSchedule() {
            private final SplittableRandom random = new SplittableRandom(1);
            private long dueNanos = startNanos;

            @Override
            public long getScheduledNanos(long nowNanos) {
                return dueNanos;
            }

            @Override
            public void advance() {
                dueNanos += Math.round(random.nextExponential() * 1e9 / batchesPerSecond);
            }
        };
    }
}
