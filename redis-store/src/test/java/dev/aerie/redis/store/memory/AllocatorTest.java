package dev.aerie.redis.store.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AllocatorTest {
    private record Block(long address, int bytes, byte filler) {}

    private final Random random = new Random(1);
    private final Memory memory = new Memory();
    @AutoClose private final Allocator allocator = new Allocator(memory);
    private final List<Block> live = new ArrayList<>();

    @Test
    void sizeRoundsUpToTheSmallestClassWithBoundedOverhead() {
        for (long bytes = 0; bytes < 1L << 33; bytes += 1 + bytes / 5_000) {
            int sizeClass = SizeClasses.classOf(bytes);
            long rounded = SizeClasses.bytesOf(sizeClass);
            assertTrue(rounded >= bytes && rounded <= Math.max(bytes + 8, bytes * 17 / 16));
            assertTrue(bytes <= 8 || SizeClasses.bytesOf(sizeClass - 1) < bytes);
            assertEquals(sizeClass, SizeClasses.classOf(rounded));
        }
    }

    @Test
    void blocksNeverOverlapAndAllMemoryIsReleased() {
        for (int step = 0; step < 30_000; step++) {
            if (live.isEmpty() || random.nextInt(100) < 55) {
                allocate(1 + random.nextInt(1 << random.nextInt(step % 50 == 0 ? 20 : 12)));
            } else {
                freeAny();
            }
            if (step % 5_000 == 0) {
                compact();
            }
        }
        assertThat(allocator.usedBytes())
                .isEqualTo(live.stream().mapToLong(block -> Allocator.roundUp(block.bytes)).sum());
        assertThat(allocator.liveBlocks()).isEqualTo(live.size());
        while (!live.isEmpty()) {
            freeAny();
        }
        for (int i = 0; i < 200; i++) {
            allocator.trim();
        }
        assertThat(allocator.usedBytes()).isZero();
        assertThat(allocator.touchedBytes()).isZero();
        assertThat(allocator.reclaimableBytes()).isZero();
    }

    @Test
    void emptySpansAreReleasedIncrementally() {
        long[] blocks = new long[16 * 1024];
        Arrays.setAll(blocks, _ -> allocator.allocate(1024));
        long touched = allocator.touchedBytes();
        Arrays.stream(blocks).forEach(block -> allocator.free(block, 1024));
        assertThat(allocator.touchedBytes()).isEqualTo(touched);
        while (allocator.hasExcessFreePages()) {
            allocator.trim();
            assertThat(touched - allocator.touchedBytes()).isBetween(1L, 1L << 20);
            touched = allocator.touchedBytes();
        }
        assertThat(touched).isLessThanOrEqualTo(2 << 20);
    }

    @Test
    void onePassDefragmentsAndMovesNoMoreThanItReclaims() {
        for (int i = 0; i < 100_000; i++) {
            allocate(100);
        }
        for (int i = 0; i < 10_000; i++) {
            freeAny();
        }
        assertThat(allocator.reclaimableBytes()).isBetween(900_000L, 1_100_000L);

        compact();

        assertThat(allocator.reclaimableBytes()).isZero();
        assertThat(allocator.relocatedBytes()).isLessThan(1_100_000);
        live.forEach(this::check);
    }

    private void allocate(int bytes) {
        var block = new Block(allocator.allocate(bytes), bytes, (byte) random.nextInt());
        memory.fill(block.address, bytes, block.filler);
        memory.getByte(block.address + Allocator.READABLE_SLACK_BYTES - 1);
        live.add(block);
    }

    private void freeAny() {
        Collections.swap(live, random.nextInt(live.size()), live.size() - 1);
        Block block = live.removeLast();
        check(block);
        allocator.free(block.address, block.bytes);
    }

    private void compact() {
        Collections.shuffle(live, random);
        allocator.beginCompaction();
        live.replaceAll(block ->
                new Block(
                        allocator.relocate(block.address, block.bytes), block.bytes, block.filler));
    }

    private void check(Block block) {
        for (int at = 0; at < block.bytes; at += 61) {
            assertEquals(block.filler, memory.getByte(block.address + at));
        }
        assertEquals(block.filler, memory.getByte(block.address + block.bytes - 1));
    }
}
