package dev.aerie.redis.store.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.agrona.collections.LongArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EmergencyReserveTest {
    private static final int BLOCK_BYTES = 100_000;

    /** A system that grants only so much. */
    private static final class Rationed implements MemoryMapper {
        private final MemoryMapper real;
        private long left = 2 * EmergencyReserve.BYTES;

        Rationed(MemoryMapper real) {
            this.real = real;
        }

        @Override
        public long map(long bytes) {
            if (bytes > left) {
                throw new OutOfMemoryError();
            }
            left -= bytes;
            return real.map(bytes);
        }

        @Override
        public boolean unmap(long address, long bytes) {
            boolean unmapped = real.unmap(address, bytes);
            left += unmapped ? bytes : 0;
            return unmapped;
        }

        @Override
        public void discard(long address, long bytes) {
            real.discard(address, bytes);
        }

        @Override
        public void close() {
            real.close();
        }
    }

    private final Memory memory = new Memory();

    @AutoClose
    private final Allocator allocator =
            new Allocator(memory, new Rationed(memory.mapper()), _ -> {});

    @Test
    void firstMappingFailureReleasesTheReserveAndFreeingRestoresIt() {
        var blocks = new LongArrayList();
        while (!allocator.isExhausted()) {
            blocks.addLong(allocator.allocate(BLOCK_BYTES));
        }
        blocks.addLong(allocator.allocate(BLOCK_BYTES));
        allocator.restoreEmergencyReserve();
        assertThat(allocator.canAllocate(1)).isFalse();

        blocks.forEachOrderedLong(block -> allocator.free(block, BLOCK_BYTES));
        for (int i = 0; i < 10; i++) {
            allocator.restoreEmergencyReserve();
        }

        assertThat(allocator.isExhausted()).isFalse();
        assertThat(allocator.usedBytes()).isZero();
    }

    @Test
    void requestLargerThanTheReserveFailsWithoutSideEffects() {
        assertThat(allocator.canAllocate(EmergencyReserve.BYTES)).isTrue();
        assertThat(allocator.canAllocate(3 * EmergencyReserve.BYTES)).isFalse();
        assertThatThrownBy(() -> allocator.allocate(3 * EmergencyReserve.BYTES))
                .isInstanceOf(OutOfMemoryError.class);

        assertThat(allocator.isExhausted()).isFalse();
        assertThat(allocator.usedBytes()).isZero();
    }
}
