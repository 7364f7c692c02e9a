package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;

/**
 * The work of one query command. Its methods get database 0, and may throw {@link
 * CommandException}.
 */
public interface ResumableTask {
    /** Continues until {@code budget} is exhausted, and returns whether the task is complete. */
    boolean runSlice(Db db, WorkBudget budget);

    /** Writes the reply: of a complete task, or, if {@code hasTimedOut}, of what it has so far. */
    void writeReply(Db db, Reply reply, boolean hasTimedOut);

    /** Releases what the task has reserved, when the command fails or its client disconnects. */
    default void abort() {}
}
