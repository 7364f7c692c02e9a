package dev.aerie.ae.net.buffer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.ae.IoVector;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SendBufferTest {
    private final ChunkPool pool = new ChunkPool();
    private final SendBuffer buffer = new SendBuffer(pool, () -> {});
    private final AtomicInteger pinnedCount = new AtomicInteger();

    @Test
    void aValueAppendedInPlaceIsGatheredWithItsNeighboursWithoutACopy() {
        MemorySegment value = Arena.ofAuto().allocate(100_000);
        buffer.append(MemorySegment.ofArray(new byte[9]), 0, 9);
        appendPinned(value);
        buffer.append(MemorySegment.ofArray(new byte[2]), 0, 2);
        var vectorSizes = new ArrayList<Integer>();
        var drain =
                new SendBuffer.Drain() {
                    @Override
                    public int write(MemorySegment bytes, long offset, int length) {
                        throw new AssertionError("Expected a gathering write");
                    }

                    @Override
                    public int write(IoVector vector) {
                        vectorSizes.add(vector.getRangeCount());
                        assertThat(vector.getSegment(1)).isSameAs(value);
                        return (int) vector.getRemainingBytes();
                    }
                };

        assertThat(buffer.sendTo(drain, Long.MAX_VALUE)).isEqualTo(100_011);
        assertThat(vectorSizes).containsExactly(3);
        assertThat(pinnedCount).hasValue(0);
    }

    @Test
    void shortWritesAndLimitsPreserveTheStream() {
        var random = new Random(5);
        var expected = new ByteArrayOutputStream();
        var actual = new ByteArrayOutputStream();
        SendBuffer.Drain drain =
                (bytes, offset, length) -> {
                    int count = random.nextInt(8) == 0 ? random.nextInt(length + 1) : length;
                    actual.writeBytes(bytes.asSlice(offset, count).toArray(JAVA_BYTE));
                    return count;
                };
        for (int step = 0; step < 2000; step++) {
            byte[] bytes = new byte[random.nextInt(1 << random.nextInt(18))];
            random.nextBytes(bytes);
            expected.writeBytes(bytes);
            if (random.nextInt(3) == 0) {
                appendPinned(MemorySegment.ofArray(bytes));
            } else {
                buffer.append(MemorySegment.ofArray(bytes), 0, bytes.length);
            }
            if (random.nextInt(10) == 0) {
                int maxBytes = 1 << random.nextInt(24);
                assertThat(buffer.sendTo(drain, maxBytes)).isLessThanOrEqualTo(maxBytes);
            }
            assertThat(buffer.size()).isEqualTo(expected.size() - actual.size());
        }
        while (!buffer.isEmpty()) {
            buffer.sendTo(drain, Long.MAX_VALUE);
        }

        assertThat(Arrays.mismatch(actual.toByteArray(), expected.toByteArray())).isEqualTo(-1);
        assertThat(pinnedCount).hasValue(0);
        buffer.release();
        assertThat(pool.usedBytes()).isZero();
    }

    private void appendPinned(MemorySegment bytes) {
        pinnedCount.incrementAndGet();
        buffer.appendInPlace(bytes, pinnedCount::decrementAndGet);
    }
}
