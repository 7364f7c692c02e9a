package dev.aerie.redis.api;

import dev.aerie.redis.api.bytes.Bytes;

/** A blocked call, which its handler may adjust until it returns. */
public interface Wait {
    /** Replaces an argument for all retries, as XREAD replaces {@code $} with an id. */
    void replaceArgument(int index, Bytes value);

    /** Also retries the call when a key is deleted or changes its type. */
    void retryWhenGone();

    /** Also runs the call again after {@code delayMillis}, in place of an earlier such request. */
    void retryAfter(long delayMillis);

    /**
     * Answers a timeout, or CLIENT UNBLOCK without {@code ERROR}, with {@code handler} instead of a
     * null array. It gets the call with its replaced arguments, and must not block again.
     */
    default void onTimeout(Handler handler) {
        throw new UnsupportedOperationException("onTimeout");
    }
}
