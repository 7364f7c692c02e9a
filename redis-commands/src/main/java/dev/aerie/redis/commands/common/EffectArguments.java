package dev.aerie.redis.commands.common;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Loan;
import java.lang.foreign.MemorySegment;

/**
 * Passes a large argument to a propagated command by reference, since a copy made after the write
 * could run out of memory.
 */
public final class EffectArguments {
    private static final int MAX_COPIED_BYTES = 256;

    private record Reference(Bytes content) implements ByteSource, Loan {
        @Override
        public int length() {
            return content.length();
        }

        @Override
        public void copyTo(int from, byte[] target, int targetOffset, int count) {
            content.copyTo(from, target, targetOffset, count);
        }

        @Override
        public Loan lend() {
            return this;
        }

        @Override
        public MemorySegment bytes() {
            return MemorySegment.ofArray(content.array())
                    .asSlice(content.offset(), content.length());
        }

        @Override
        public void close() {}
    }

    private EffectArguments() {}

    /** {@code content} must not change until the command has returned. */
    public static ByteSource reference(Bytes content) {
        return content.length() <= MAX_COPIED_BYTES
                ? content
                : new Reference(content.slice(0, content.length()));
    }
}
