package dev.aerie.redis.core.processor;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Invocation;

/** Transactions, as the command path uses them. */
public interface TransactionQueue {
    /** Queues the call of a client in MULTI, unless it must run at once. Returns whether it did. */
    boolean queue(Invocation call);

    /** Aborts the transaction of a client whose call is rejected, and returns the error to send. */
    String onRejection(Invocation call, String error);

    /** Whether {@code call} or, if it is EXEC, one of the queued calls has {@code flag}. */
    boolean anyCallHasFlag(Invocation call, Flag flag);
}
