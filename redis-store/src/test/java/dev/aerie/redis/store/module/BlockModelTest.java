package dev.aerie.redis.store.module;

import static dev.aerie.redis.api.type.Blocks.ROOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An off-heap module value matches a map of arrays under random operations. */
class BlockModelTest {
    private static final Type<BlockValue> TYPE = Type.ofBlocks("test-blks", new BlockListCodec());

    /** The root starts with the bound of the indexes, which only {@link #allocate} writes. */
    private static final int ROOT_HEADER_BYTES = Integer.BYTES;

    @AutoClose private final TestStore test = new TestStore();
    private final TreeMap<Integer, byte[]> model = new TreeMap<>();
    private SplittableRandom random = new SplittableRandom(1);
    private int maxBlockBytes = 600;

    @BeforeEach
    void createValue() {
        test.store().moduleTypes().add("test", List.of(TYPE));
        try (var value = test.write("k", TYPE)) {
            value.create(ROOT_HEADER_BYTES);
            value.putInt(ROOT, 0, 1);
        }
        model.put(ROOT, new byte[] {1, 0, 0, 0});
    }

    @AfterEach
    void assertNoLeak() {
        test.assertNoLeak();
    }

    @ParameterizedTest
    @CsvSource({"1, 2, 40000", "2, 6, 9000", "3, 3000, 100"})
    void twoHandlesMatchTheModelInBothEncodings(long seed, int maxBlocks, int blockBytes) {
        random = new SplittableRandom(seed);
        maxBlockBytes = blockBytes;
        for (int round = 0; round < 40; round++) {
            applyRandomChanges(150, maxBlocks);
            test.store().runCompactionSlice();
            assertMatchesModel("k");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void snapshotIsPointInTimeUnderWritesCompactionAndDeletion(long seed) {
        random = new SplittableRandom(seed);
        grow(4_000);
        applyRandomChanges(500, 4_000);
        Map<Integer, Bytes> expected = copyModel();
        RecordingSink sink = test.beginSnapshot();
        int sliceCount = 0;
        do {
            applyRandomChanges(400, 5_000);
            test.store().runCompactionSlice();
            if (++sliceCount == 4 && seed == 3) {
                assertMatchesModel("k");
                test.delete("k");
                test.finishLazyFree();
                test.finishSnapshot();
            }
        } while (test.store().runSnapshotSlice());

        assertThat(sliceCount).isGreaterThan(3);
        assertThat(BlockListCodec.parse(sink.get("k").value())).isEqualTo(expected);
    }

    @Test
    void snapshotCopiesOnlyTheWrittenBlock() {
        grow(3_000);
        test.beginSnapshot();
        long usedBytes = test.store().usedBytes();
        try (var value = test.write("k", TYPE)) {
            value.resize(7, 500);
            value.putByte(7, 0, (byte) 1);
            value.putByte(7, 1, (byte) 1);
        }
        assertThat(test.store().usedBytes() - usedBytes).isLessThan(1_200);
    }

    @Test
    void cancelledSnapshotReleasesItsCopies() {
        grow(3_000);
        test.beginSnapshot();
        applyRandomChanges(1_000, 3_000);
        test.store().runSnapshotSlice();
        test.store().cancelSnapshot();
        test.finishSnapshot();
        assertMatchesModel("k");
    }

    @Test
    void writeAfterASnapshotHasBegunIsExcludedEvenThroughAnOpenHandle() {
        try (var value = test.write("k", TYPE)) {
            value.resize(ROOT, 5);
            value.putByte(ROOT, 4, (byte) 1);
            RecordingSink sink = test.beginSnapshot();
            value.putByte(ROOT, 4, (byte) 2);
            assertThat(sink.get("k").value().elements().getFirst().byteAt(4)).isEqualTo((byte) 1);
        }
    }

    @Test
    void copyIsIndependentAndKeepsTheIndexes() {
        grow(2_500);
        applyRandomChanges(500, 2_000);
        try (var source = test.read("k", TYPE);
                var target = test.write("copy", TYPE)) {
            source.copyTo(target);
        }
        try (var source = test.write("k", TYPE)) {
            source.fill(ROOT, 0, ROOT_HEADER_BYTES, (byte) -1);
            assertThat(test.read("copy", TYPE).memoryUsage())
                    .isCloseTo(source.memoryUsage(), within(10L));
            test.store().closeHandles(0);
        }
        test.delete("k");
        test.finishLazyFree();
        assertMatchesModel("copy");
    }

    @Test
    void largeValueIsCountedAndFreedInSlices() {
        long emptyBytes = test.store().usedBytes();
        grow(5_000);
        long valueBytes = test.store().usedBytes() - emptyBytes;
        assertThat(test.db().getMemoryUsage(Bytes.of("k"))).isCloseTo(valueBytes, within(200L));

        test.delete("k");

        assertThat(test.store().usedBytes() - emptyBytes).isGreaterThan(valueBytes / 2);
    }

    @Test
    void compactionMovesBlocksOutOfSparsePages() {
        grow(20_000);
        try (var value = test.write("k", TYPE)) {
            for (int block = 1; block < 20_000; block++) {
                if (block % 5 != 0) {
                    value.free(block);
                    model.remove(block);
                }
            }
        }
        long reclaimableBytes = test.store().reclaimableBytes();
        test.compactFully();
        assertThat(test.store().reclaimableBytes()).isLessThan(reclaimableBytes / 2);
        assertMatchesModel("k");
    }

    @Test
    void smallValueIsOneAllocation() {
        long blockCount = test.store().liveBlocks();
        try (var value = test.write("k", TYPE)) {
            value.resize(ROOT, 1_000);
            assertThat(test.store().liveBlocks()).isEqualTo(blockCount);
            value.free(value.allocate(10));
            assertThat(test.store().liveBlocks()).isEqualTo(blockCount);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 5_000})
    void loadsFromChunkedInput(int chunkBytes) {
        maxBlockBytes = 3_500;
        grow(12);
        test.restore("restored", test.dump("k").encoded(), chunkBytes);
        assertMatchesModel("restored");
    }

    @Test
    void pinnedRangeSurvivesWritesAndDeletion() {
        Loan loan;
        try (var value = test.write("k", TYPE)) {
            int block = value.allocate(100_000);
            value.fill(block, 0, 100_000, (byte) 1);
            loan = value.slice(block, 10, 70_000).lend();
            value.fill(block, 0, 100_000, (byte) 2);
            assertThat(value.getByte(block, 10)).isEqualTo((byte) 2);
        }
        test.compactFully();
        test.delete("k");
        assertThat(loan.bytes().toArray(ValueLayout.JAVA_BYTE)).hasSize(70_000).containsOnly(1);
        loan.close();
    }

    private void grow(int blockCount) {
        try (var value = test.write("k", TYPE)) {
            while (model.size() < blockCount) {
                int block = allocate(value);
                random.nextBytes(model.get(block));
                value.putBytes(block, 0, Bytes.of(model.get(block)));
            }
        }
    }

    private int allocate(BlockValue value) {
        int size = random.nextInt(maxBlockBytes);
        int block = value.allocate(size);
        assertThat(model.put(block, new byte[size])).isNull();
        int bound = Math.max(value.getInt(ROOT, 0), block + 1);
        value.putInt(ROOT, 0, bound);
        wrap(ROOT).putInt(0, bound);
        return block;
    }

    private void applyRandomChanges(int count, int maxBlocks) {
        try (var first = test.write("k", TYPE);
                var second = test.write("k", TYPE)) {
            for (int i = 0; i < count; i++) {
                BlockValue value = random.nextBoolean() ? first : second;
                int block = model.floorKey(random.nextInt(model.lastKey() + 1));
                switch (random.nextInt(8)) {
                    case 0, 1 -> {
                        if (model.size() < maxBlocks) {
                            allocate(value);
                        }
                    }
                    case 2 -> {
                        if (block != ROOT) {
                            value.free(block);
                            model.remove(block);
                        }
                    }
                    case 3 -> {
                        int size = ROOT_HEADER_BYTES + random.nextInt(maxBlockBytes);
                        value.resize(block, size);
                        model.put(block, Arrays.copyOf(model.get(block), size));
                    }
                    case 4 ->
                            value.setDeadline(
                                    random.nextBoolean() ? Value.NO_DEADLINE : test.now() + 1_000);
                    default -> writeAndRead(value, value == first ? second : first, block);
                }
            }
        }
    }

    private void writeAndRead(BlockValue writer, BlockValue reader, int block) {
        ByteBuffer expected = wrap(block);
        if (expected.capacity() < ROOT_HEADER_BYTES + Long.BYTES) {
            return;
        }
        int offset = random.nextInt(ROOT_HEADER_BYTES, expected.capacity() - Long.BYTES + 1);
        int number = random.nextInt();
        switch (random.nextInt(7)) {
            case 0 -> {
                writer.putLong(block, offset, number * 31L);
                expected.putLong(offset, number * 31L);
            }
            case 1 -> {
                writer.putShort(block, offset, (short) number);
                expected.putShort(offset, (short) number);
            }
            case 2 -> {
                writer.putDouble(block, offset, number);
                expected.putDouble(offset, number);
            }
            case 3 -> {
                writer.putFloats(block, offset, new float[] {0, number / 2f, 1}, 1, 2);
                expected.putFloat(offset, number / 2f).putFloat(offset + Float.BYTES, 1);
                var floats = new float[2];
                reader.getFloats(block, offset, floats, 0, 2);
                assertThat(floats).containsExactly(reader.getFloat(block, offset), 1);
            }
            case 4 -> {
                writer.copy(ROOT, 0, block, offset, ROOT_HEADER_BYTES);
                expected.putInt(offset, wrap(ROOT).getInt(0));
            }
            case 5 -> {
                writer.putBytes(block, offset, reader.slice(block, 0, 3));
                expected.put(offset, Arrays.copyOf(model.get(block), 3));
            }
            default -> {
                writer.fill(block, offset, 5, (byte) number);
                Arrays.fill(model.get(block), offset, offset + 5, (byte) number);
            }
        }
        assertEquals(expected.getLong(offset), reader.getLong(block, offset));
    }

    private ByteBuffer wrap(int block) {
        return ByteBuffer.wrap(model.get(block)).order(ByteOrder.LITTLE_ENDIAN);
    }

    private Map<Integer, Bytes> copyModel() {
        var copy = new TreeMap<Integer, Bytes>();
        model.forEach((block, bytes) -> copy.put(block, Bytes.of(bytes.clone())));
        return copy;
    }

    private void assertMatchesModel(String key) {
        try (var value = test.read(key, TYPE)) {
            for (int block = 0; block <= model.lastKey() + 1; block++) {
                byte[] expected = model.get(block);
                assertEquals(expected != null, value.isAllocated(block));
                if (expected != null) {
                    assertEquals(
                            0, value.compare(block, 0, value.getSize(block), Bytes.of(expected)));
                    assertEquals(
                            -1, value.asSegment(block).mismatch(MemorySegment.ofArray(expected)));
                }
            }
        }
    }
}
