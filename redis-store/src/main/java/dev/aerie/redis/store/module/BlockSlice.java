package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Loan;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A range of a block. It holds no address, so every read is checked against the current block. */
record BlockSlice(BlockReader blocks, int block, int offset, int length) implements ByteSource {
    @Override
    public void copyTo(int from, byte[] target, int targetOffset, int count) {
        Objects.checkFromIndexSize(from, count, length);
        blocks.getBytes(block, offset + from, target, targetOffset, count);
    }

    @Override
    public @Nullable Loan lend() {
        return blocks.pin(block, offset, length);
    }
}
