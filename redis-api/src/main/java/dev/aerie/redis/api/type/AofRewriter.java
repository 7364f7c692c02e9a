package dev.aerie.redis.api.type;

/** The state of one resumable rewrite as commands, for {@code aof-use-rdb-preamble no}. */
@FunctionalInterface
public interface AofRewriter {
    /** Writes commands until {@code out} is full, and returns whether all have been written. */
    boolean rewriteSlice(AofOutput out);
}
