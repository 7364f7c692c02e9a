package dev.aerie.redis.api.type;

/** Takes the commands of an AOF rewrite. It is valid during one {@link AofRewriter} slice. */
public interface AofOutput {
    /** Returns whether the slice has reached its size, so that the rewriter should return false. */
    boolean isFull();

    /**
     * Writes a command. For a value, the key is inserted before {@code arguments}.
     *
     * @param arguments each a {@code ByteSource}, {@code byte[]}, {@code String} or {@code Number}
     */
    void writeCommand(String name, Object... arguments);
}
