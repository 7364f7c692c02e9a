package dev.aerie.bench.workload;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.data.Dataset;
import java.io.IOException;
import java.util.OptionalInt;

/**
 * A dataset and a command sequence whose throughput is measured.
 *
 * @param name has the format {@code group/name}
 * @param stepCount the number of steps to render; they are replayed cyclically
 * @param depth the pipeline depth, in commands
 * @param subscriberCount the number of connections subscribed to {@link PubSubChannel#NAME}
 * @param connectionCount if present, overrides {@code --connections}
 */
public record Workload(
        String name,
        Dataset dataset,
        RenderedWorkload.StepRenderer stepRenderer,
        int stepCount,
        int depth,
        ExpectedReplies expectedReplies,
        int subscriberCount,
        OptionalInt connectionCount) {
    private static final int DEFAULT_STEP_COUNT = 1_000_000;
    private static final int DEFAULT_DEPTH = 16;

    /** The replies that are valid for a workload. An error reply is never valid. */
    public enum ExpectedReplies {
        /** No null and no empty collection. */
        HITS,
        /** As {@link #HITS}, and no integer zero. */
        NONZERO,
        /** Only nulls. */
        MISSES,
        /** Any reply. */
        ANY;

        public void verifyCounts(long commandCount, long nullCount, long zeroCount) {
            long unexpectedCount =
                    switch (this) {
                        case HITS -> nullCount;
                        case NONZERO -> nullCount + zeroCount;
                        case MISSES -> commandCount - nullCount;
                        case ANY -> 0;
                    };
            if (unexpectedCount != 0) {
                throw new BenchException(
                        "%d unexpected %s in %d replies"
                                .formatted(
                                        unexpectedCount,
                                        this == MISSES ? "hits" : "misses",
                                        commandCount));
            }
        }
    }

    public Workload(String name, Dataset dataset, RenderedWorkload.StepRenderer stepRenderer) {
        this(
                name,
                dataset,
                stepRenderer,
                Math.max(DEFAULT_STEP_COUNT, dataset.itemCount()),
                DEFAULT_DEPTH,
                ExpectedReplies.HITS,
                0,
                OptionalInt.empty());
    }

    public Workload withStepCount(int stepCount) {
        return new Workload(
                name,
                dataset,
                stepRenderer,
                stepCount,
                depth,
                expectedReplies,
                subscriberCount,
                connectionCount);
    }

    public Workload withDepth(int depth) {
        return new Workload(
                name,
                dataset,
                stepRenderer,
                stepCount,
                depth,
                expectedReplies,
                subscriberCount,
                connectionCount);
    }

    public Workload withExpectedReplies(ExpectedReplies expectedReplies) {
        return new Workload(
                name,
                dataset,
                stepRenderer,
                stepCount,
                depth,
                expectedReplies,
                subscriberCount,
                connectionCount);
    }

    Workload withSubscriberCount(int subscriberCount) {
        return new Workload(
                name,
                dataset,
                stepRenderer,
                stepCount,
                depth,
                expectedReplies,
                subscriberCount,
                connectionCount);
    }

    public Workload withConnectionCount(int count) {
        return new Workload(
                name,
                dataset,
                stepRenderer,
                stepCount,
                depth,
                expectedReplies,
                subscriberCount,
                OptionalInt.of(count));
    }

    public RenderedWorkload render() throws IOException {
        return new RenderedWorkload(stepRenderer, stepCount, depth);
    }
}
