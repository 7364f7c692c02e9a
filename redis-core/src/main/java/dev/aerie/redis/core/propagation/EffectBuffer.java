package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.store.key.PrefetchedBytes;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * The effects that one running call has declared, and that have not been passed on.
 *
 * <p>They are encoded up to {@link #MAX_ENCODED_BYTES}. The last effect cannot be passed on before
 * it is complete, since its header counts its arguments. So it keeps its further arguments by
 * reference where they stay valid: the call's own, and those that can be pinned.
 */
public final class EffectBuffer implements Effect {
    static final int MAX_ENCODED_BYTES = 64 * 1024;

    private record PinnedArgument(Loan loan) implements ByteSource {
        @Override
        public int length() {
            return (int) loan.bytes().byteSize();
        }

        @Override
        public void copyTo(int from, byte[] target, int targetOffset, int count) {
            MemorySegment.copy(
                    loan.bytes(), ValueLayout.JAVA_BYTE, from, target, targetOffset, count);
        }
    }

    private final CommandBuffer encoded;
    private final Runnable onOutOfMemory;
    private List<ByteSource> trailingArguments = List.of();

    /** Calls {@code onOutOfMemory} before it throws for lack of memory. */
    EffectBuffer(Runnable onOutOfMemory) {
        this.onOutOfMemory = onOutOfMemory;
        encoded = new CommandBuffer(onOutOfMemory);
    }

    /** The effects, of which the last lacks its {@link #getTrailingArguments}. */
    CommandBuffer getEncoded() {
        return encoded;
    }

    List<ByteSource> getTrailingArguments() {
        return trailingArguments;
    }

    /** Whether the effects must be passed on before the next begins. */
    public boolean isFull() {
        return !canEncode(MAX_ENCODED_BYTES / 4);
    }

    public Effect begin(String commandName) {
        encoded.begin(commandName);
        return this;
    }

    @Override
    public Effect add(ByteSource argument) {
        if (canEncode(argument.length())) {
            encoded.add(argument);
        } else {
            addTrailing(argument);
        }
        return this;
    }

    @Override
    public Effect add(String argument) {
        if (canEncode(argument.length())) {
            encoded.add(argument);
        } else {
            addTrailing(Bytes.of(argument));
        }
        return this;
    }

    @Override
    public Effect add(long argument) {
        if (canEncode(0)) {
            encoded.add(argument);
        } else {
            addTrailing(Bytes.of(argument));
        }
        return this;
    }

    void clear() {
        encoded.clear();
        if (!trailingArguments.isEmpty()) {
            for (ByteSource argument : trailingArguments) {
                if (argument instanceof PinnedArgument(Loan loan)) {
                    loan.close();
                }
            }
            trailingArguments = List.of();
        }
    }

    private boolean canEncode(int length) {
        return length <= MAX_ENCODED_BYTES - encoded.size() && trailingArguments.isEmpty();
    }

    private void addTrailing(ByteSource argument) {
        try {
            if (trailingArguments.isEmpty()) {
                trailingArguments = new ArrayList<>();
            }
            Loan loan = argument.lend();
            trailingArguments.add(
                    loan != null
                            ? new PinnedArgument(loan)
                            : argument instanceof PrefetchedBytes
                                    ? argument
                                    : Bytes.copyOf(argument));
            encoded.countArgument();
        } catch (OutOfMemoryError e) {
            onOutOfMemory.run();
            throw e;
        }
    }
}
