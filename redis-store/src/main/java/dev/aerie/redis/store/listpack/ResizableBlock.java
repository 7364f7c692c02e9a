package dev.aerie.redis.store.listpack;

/** Stored bytes that can grow and shrink, and may move when they do: a packed value, or a node. */
public interface ResizableBlock {
    long address();

    int length();

    /**
     * Replaces {@code removed} bytes at the offset by a gap of {@code inserted} bytes for the
     * caller to fill, and returns the block's address. It is called before every write, even one in
     * place.
     */
    long splice(int offset, int removed, int inserted);
}
