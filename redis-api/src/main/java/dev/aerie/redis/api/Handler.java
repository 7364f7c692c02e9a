package dev.aerie.redis.api;

/** The implementation of a command. */
@FunctionalInterface
public interface Handler {
    /**
     * Writes exactly one reply, or blocks, or throws {@link CommandException}. An exception
     * discards the reply but does not roll back writes to {@code db}, so validate before writing.
     */
    void handle(Call call, Db db, Reply reply);
}
