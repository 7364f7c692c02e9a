package dev.aerie.redis.store.bitmap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.rdb.RdbException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares compressed bitmaps with a {@link BitSet} under seeded random changes. */
class BitmapModelTest {
    private static final String KEY = "bitmap";

    /** One bucket without runs that has one container of one position. */
    private static final String ONE_POSITION =
            "0100000000000000 00000000 3a300000 01000000 0000 0000 10000000";

    private final TestStore test = new TestStore();
    private final SplittableRandom random = new SplittableRandom(1);
    private final BitSet model = new BitSet();
    private final BitmapChunk chunk = new BitmapChunk();

    /** The offset of the model's first bit. Its chunks lie on both sides of a bucket's end. */
    private long base = (1L << 40) - 2 * BitmapChunk.BITS;

    private int bitCount;

    @AfterEach
    void checkForLeaks() {
        test.assertNoLeak();
        test.close();
    }

    @ParameterizedTest
    @ValueSource(
            longs = {0, (1L << 32) - BitmapChunk.BITS, Long.MAX_VALUE - 4L * BitmapChunk.BITS + 1})
    void matchesABitSet(long firstOffset) {
        base = firstOffset;
        create(3);
        for (int round = 0; round < 120; round++) {
            replaceChunk();
            for (int step = 0; step < 200; step++) {
                changeBits();
            }
            checkRanges(KEY, model);
            test.compactFully();
            test.delete("restored");
            test.restore("restored", test.dump(KEY).encoded(), 777);
            checkRanges("restored", model);
        }
        checkContent(KEY, model);
        checkContent("restored", model);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 13})
    void containerChangesItsKindAsBitsAreSetAndCleared(int stride) {
        create(1);
        for (boolean bit : new boolean[] {true, false}) {
            try (var bitmap = test.write(KEY, Type.BITMAP)) {
                for (int i = 0; i < bitCount; i += stride) {
                    assertThat(bitmap.setBit(base + i, bit)).isNotEqualTo(bit);
                    model.set(i, bit);
                }
                assertThat(bitmap.memoryUsage()).isLessThan(bit && stride > 1 ? 8_400 : 150);
                assertThat(bitmap.getChunkCount()).isEqualTo(bit ? 1 : 0);
            }
            checkContent(KEY, model);
        }
    }

    @Test
    void snapshotHasTheContentOfItsStart() {
        create(300);
        for (int step = 0; step < 600; step++) {
            replaceChunk();
        }
        var frozen = (BitSet) model.clone();
        Bytes expected = test.dump(KEY).encoded();
        RecordingSink sink = test.beginSnapshot();
        try (var source = test.read(KEY, Type.ANY);
                var target = test.write("copy", Type.ANY)) {
            source.copyTo(target);
        }
        do {
            for (int step = 0; step < 40; step++) {
                replaceChunk();
                changeBits();
            }
        } while (test.store().runSnapshotSlice());
        assertThat(sink.get(KEY).sliced()).isTrue();
        assertThat(sink.get(KEY).value().encoded().equals(expected)).isTrue();
        checkContent(KEY, model);
        checkContent("copy", frozen);
    }

    @Test
    void largeBitmapIsFreedInSlices() {
        try (var bitmap = test.write(KEY, Type.BITMAP)) {
            for (long i = 0; i < 10_000; i++) {
                bitmap.setBit(i << 20, true);
            }
            assertThat(bitmap.memoryUsage() / 10_000.0).isLessThan(25);
        }
        test.delete(KEY);
        assertThat(test.store().isLazyFreeing()).isTrue();
    }

    @Test
    void stringIsConvertedWithItsTtl() {
        base = 0;
        bitCount = 20_000 * Byte.SIZE;
        test.set(KEY, "@".repeat(20_000), TestStore.START_MILLIS + 5);
        IntStream.range(0, 20_000).forEach(i -> model.set(i * Byte.SIZE + 1));
        try (var bitmap = test.db().forOverwrite(Bytes.of(KEY), Type.BITMAP)) {
            bitmap.convertString();
            assertThat(bitmap.deadline()).isEqualTo(TestStore.START_MILLIS + 5);
        }
        checkContent(KEY, model);
    }

    @ParameterizedTest
    @CsvSource({
        "4660, 4661, 0100000000000000 00000000 3a300000 01000000 0000 0000 10000000 3412",
        "4608, 4864, 0100000000000000 00000000 3b300000 01 0000 ff00 0100 0012 ff00"
    })
    void savesThePortableFormat(int from, int to, String expected) {
        base = 0;
        create(1);
        try (var bitmap = test.write(KEY, Type.BITMAP)) {
            chunk.setRange(from, to);
            bitmap.writeChunk(0, chunk);
        }
        assertThat(test.dump(KEY).parts()).containsExactly(8192L, parseHex(expected));
    }

    @ParameterizedTest
    @CsvSource({
        ONE_POSITION + " 4000, beyond its length",
        ONE_POSITION + " 0000 00, trailing bytes",
        ONE_POSITION + " 00, truncated",
        "ffffffffffffffff, bucket count",
        "0100000000000000 00000000 3c300000, unknown cookie",
        "0100000000000000 00000000 3a300000 01000100, container count",
        "0200000000000000 00000000 3a300000 00000000 00000000, buckets are not in order",
        "0100000000000000 00000000 3b300100 00 00000000 00000000 0000 0000, containers are not in order",
        "0100000000000000 00000000 3b300000 00 0000 0100 0100 0100, positions are not in order",
        "0100000000000000 00000000 3b300000 01 0000 0000 0000, without runs",
        "0100000000000000 00000000 3b300000 01 0000 0000 0200 00000200 02000000, runs are not in order",
        "0100000000000000 00000000 3b300000 01 0000 0000 0100 0100ffff, exceeds its container"
    })
    void corruptEncodingIsRejected(String hex, String cause) {
        Bytes string = parseHex(hex);
        Bytes encoded =
                new BytesBuilder()
                        .append(parseHex("2108"))
                        .append((byte) string.length())
                        .append(string);
        assertThatThrownBy(() -> test.restore(KEY, encoded, 3))
                .isInstanceOf(RdbException.class)
                .hasMessageContaining(cause);
    }

    private static Bytes parseHex(String hex) {
        return Bytes.of(HexFormat.of().parseHex(hex.replace(" ", "")));
    }

    private void create(int chunkCount) {
        bitCount = chunkCount * BitmapChunk.BITS;
        try (var bitmap = test.write(KEY, Type.BITMAP)) {
            bitmap.growTo((base + bitCount) / Byte.SIZE);
        }
    }

    /** Writes a chunk that is empty, full, runs, or about as dense as an array can be. */
    private void replaceChunk() {
        int start = random.nextInt(bitCount) & -BitmapChunk.BITS;
        model.clear(start, start + BitmapChunk.BITS);
        chunk.clear();
        int kind = random.nextInt(6);
        int count = new int[] {0, 5, 4_225, 9_000, 1, 40}[kind];
        for (int i = 0; i < count; i++) {
            int from = kind == 4 ? 0 : random.nextInt(BitmapChunk.BITS);
            int to =
                    Math.min(
                            from
                                    + (kind < 4
                                            ? 1
                                            : kind == 4
                                                    ? BitmapChunk.BITS
                                                    : random.nextInt(1, 900)),
                            BitmapChunk.BITS);
            model.set(start + from, start + to);
            chunk.setRange(from, to);
        }
        try (var bitmap = test.write(KEY, Type.BITMAP)) {
            bitmap.writeChunk((base + start) / BitmapChunk.BITS, chunk);
        }
    }

    private void changeBits() {
        int width = random.nextBoolean() ? 1 : random.nextInt(1, 65);
        int first = Math.min(chooseOffset(), bitCount - width);
        long number = random.nextBoolean() ? random.nextLong() : random.nextInt(-1, 1);
        long previous = 0;
        for (int i = 0; i < width; i++) {
            previous = previous << 1 | (model.get(first + i) ? 1 : 0);
            model.set(first + i, (number >>> (width - 1 - i) & 1) != 0);
        }
        try (var bitmap = test.write(KEY, Type.BITMAP)) {
            assertThat(bitmap.getField(base + first, width)).isEqualTo(previous);
            if (width == 1) {
                assertThat(bitmap.setBit(base + first, model.get(first))).isEqualTo(previous != 0);
            } else {
                bitmap.setField(base + first, width, number);
            }
        }
    }

    /** Returns any offset of the model, or one near the end of a chunk. */
    private int chooseOffset() {
        int offset = random.nextInt(bitCount + 1);
        return Math.clamp(
                random.nextBoolean()
                        ? offset
                        : (offset & -BitmapChunk.BITS) + random.nextLong(-70, 70),
                0,
                bitCount - 1);
    }

    private void checkRanges(String key, BitSet expected) {
        try (var bitmap = test.read(key, Type.BITMAP)) {
            assertThat(bitmap.countOnes(0, base + bitCount - 1)).isEqualTo(expected.cardinality());
            for (int i = 0; i < 20; i++) {
                int[] range = IntStream.of(chooseOffset(), chooseOffset()).sorted().toArray();
                int length = range[1] + 1 - range[0];
                BitSet part = expected.get(range[0], range[1] + 1);
                assertThat(bitmap.countOnes(base + range[0], base + range[1]))
                        .isEqualTo(part.cardinality());
                boolean bit = random.nextBoolean();
                part.flip(0, bit ? 0 : length);
                var offsets = new long[random.nextInt(1, 100)];
                int count = bitmap.findBits(bit, base + range[0], base + range[1], offsets);
                assertThat(Arrays.copyOf(offsets, count))
                        .isEqualTo(
                                part.stream()
                                        .limit(offsets.length)
                                        .mapToLong(at -> base + range[0] + at)
                                        .toArray());
            }
        }
    }

    private void checkContent(String key, BitSet expected) {
        var actual = new BitSet();
        var positions = new char[BitmapChunk.BITS];
        try (var bitmap = test.read(key, Type.BITMAP)) {
            assertThat(bitmap.getByteLength()).isEqualTo((base + bitCount) / Byte.SIZE);
            for (long index = bitmap.findChunk(0);
                    index != BitSequence.NO_CHUNK;
                    index = bitmap.findChunk(index + 1)) {
                bitmap.readChunk(index, chunk);
                for (int i = 0, count = chunk.copyPositions(positions); i < count; i++) {
                    actual.set((int) (index * BitmapChunk.BITS - base) + positions[i]);
                }
            }
        }
        assertThat(actual.equals(expected)).as("the bits of %s equal the model", key).isTrue();
    }
}
