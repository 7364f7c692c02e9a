package dev.aerie.redis.api.host;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;

/** The part of a call that runs after its asynchronous work has completed. */
@FunctionalInterface
public interface Continuation<T> {
    /** Runs on the server's thread, under the rules of a {@link dev.aerie.redis.api.Handler}. */
    void resume(T outcome, Call call, Db db, Reply reply);

    /**
     * Runs on the server's thread, as a task, if the call ends without {@link #resume}: after a
     * disconnection, the timeout or CLIENT UNBLOCK. It may cancel the work, and release its memory.
     */
    default void onAbandoned() {}
}
