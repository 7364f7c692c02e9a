package dev.aerie.redis.store.memory;

import dev.aerie.redis.api.bytes.Loan;
import java.lang.foreign.MemorySegment;
import org.agrona.collections.Long2ObjectHashMap;

/**
 * The blocks that replies are being sent from. A pinned block must not be modified, moved or freed,
 * so its owner copies it on write and frees it through this class.
 */
public final class PinnedBlocks {
    private static final class Pin {
        private int referenceCount;

        /** The block's size once its owner has freed it, and -1 until then. */
        private long orphanedBytes = -1;
    }

    private final Memory memory;
    private final Allocator allocator;
    private final Long2ObjectHashMap<Pin> pins = new Long2ObjectHashMap<>();

    public PinnedBlocks(Memory memory, Allocator allocator) {
        this.memory = memory;
        this.allocator = allocator;
    }

    /** Pins {@code block} until the returned reference to a range of it is closed. */
    public Loan pin(long block, int offset, int length) {
        Pin pin = pins.computeIfAbsent(block, (long _) -> new Pin());
        pin.referenceCount++;
        MemorySegment bytes = memory.readOnlyView(block + offset, length);
        return new Loan() {
            private boolean isClosed;

            @Override
            public MemorySegment bytes() {
                return bytes;
            }

            @Override
            public boolean isOrphaned() {
                return pin.orphanedBytes >= 0;
            }

            @Override
            public void close() {
                if (!isClosed) {
                    isClosed = true;
                    unpin(block, pin);
                }
            }
        };
    }

    private void unpin(long block, Pin pin) {
        if (--pin.referenceCount == 0) {
            pins.remove(block);
            if (pin.orphanedBytes >= 0) {
                allocator.free(block, pin.orphanedBytes);
            }
        }
    }

    public boolean isEmpty() {
        return pins.isEmpty();
    }

    public boolean isPinned(long block) {
        return !pins.isEmpty() && pins.containsKey(block);
    }

    /** Frees {@code block} now or, if it is pinned, when its last reference is closed. */
    public void free(long block, long bytes) {
        Pin pin = pins.isEmpty() ? null : pins.get(block);
        if (pin == null) {
            allocator.free(block, bytes);
        } else {
            pin.orphanedBytes = bytes;
        }
    }
}
