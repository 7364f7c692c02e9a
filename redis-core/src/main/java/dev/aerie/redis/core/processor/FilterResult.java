package dev.aerie.redis.core.processor;

import org.jspecify.annotations.Nullable;

/** The decision on whether a call may run. */
public sealed interface FilterResult {
    /** The call may run. */
    FilterResult ACCEPTED = Decision.ACCEPTED;

    /** The filter has suspended or closed the client. The request stays in its query buffer. */
    FilterResult DEFERRED = Decision.DEFERRED;

    /** The results that carry no data. */
    enum Decision implements FilterResult {
        ACCEPTED,
        DEFERRED
    }

    /** The call does not run, and {@code error} is its reply. */
    record Rejected(String error) implements FilterResult {}

    /** Returns a rejection with {@code error} or, if that is null, {@link #ACCEPTED}. */
    static FilterResult rejectIfError(@Nullable String error) {
        return error == null ? ACCEPTED : new Rejected(error);
    }
}
