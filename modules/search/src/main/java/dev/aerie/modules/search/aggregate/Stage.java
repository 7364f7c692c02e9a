package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Db;
import org.jspecify.annotations.Nullable;

/**
 * One step of a pipeline, which pulls rows from the previous one. It can pause between any two
 * rows, so that other clients are served while an aggregation runs.
 */
abstract class Stage {
    /** The cost of a simple operation on one row, in units of {@link WorkBudget}. */
    static final int ROW_COST = 10;

    final Execution execution;
    private final String profileName;
    private long rowCount;
    private long elapsedNanos;

    Stage(Execution execution, String profileName) {
        this.execution = execution;
        this.profileName = profileName;
    }

    /** Returns the next row, {@link Row#PAUSED} if {@code budget} is spent, or null at the end. */
    final @Nullable Row next(Db db, WorkBudget budget) {
        Clock clock = execution.profileClock;
        if (clock == null) {
            return computeNext(db, budget);
        }
        long startNanos = clock.nanoTime();
        Row row = computeNext(db, budget);
        elapsedNanos += clock.nanoTime() - startNanos;
        rowCount += isRow(row) ? 1 : 0;
        return row;
    }

    /** Implements {@link #next}. After the end it keeps returning null. */
    abstract @Nullable Row computeNext(Db db, WorkBudget budget);

    String getProfileName() {
        return profileName;
    }

    long getRowCount() {
        return rowCount;
    }

    /** Returns the time in this stage and all before it. */
    long getElapsedNanos() {
        return elapsedNanos;
    }

    private static boolean isRow(@Nullable Row row) {
        return row != null && row != Row.PAUSED;
    }
}
