package dev.aerie.redis.store.module;

import static dev.aerie.redis.api.type.Blocks.ROOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.TestStore;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Misuse of an off-heap value throws, and changes nothing. */
class BlockMisuseTest {
    private static final Type<BlockValue> TYPE = Type.ofBlocks("test-blks", new BlockListCodec());
    private static final Type<BlockValue> OTHER_TYPE =
            Type.ofBlocks("test-othr", new BlockListCodec());

    @AutoClose private final TestStore test = new TestStore();
    private int block;

    @BeforeEach
    void createValue() {
        test.store().moduleTypes().add("test", List.of(TYPE, OTHER_TYPE));
        try (var value = test.write("k", TYPE)) {
            value.create(16);
            block = value.allocate(16);
        }
        test.listener().drainEvents();
    }

    @AfterEach
    void assertNoLeak() {
        test.assertNoLeak();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 9, 16, Integer.MAX_VALUE, Integer.MIN_VALUE})
    void accessOutsideABlockThrows(int offset) {
        try (var value = test.write("k", TYPE)) {
            for (int index : new int[] {ROOT, block}) {
                assertOutOfBounds(() -> value.getLong(index, offset));
                assertOutOfBounds(() -> value.putLong(index, offset, 1));
                assertOutOfBounds(() -> value.fill(index, 8, offset, (byte) 1));
                assertOutOfBounds(() -> value.slice(index, offset, 8));
                assertOutOfBounds(() -> value.indexOf(index, offset, 8, (byte) 1));
                assertOutOfBounds(() -> value.copy(index, offset, ROOT, 0, 8));
                assertOutOfBounds(() -> value.copy(ROOT, 0, index, offset, 8));
                assertOutOfBounds(() -> value.putFloats(index, 0, new float[16], 0, offset));
                assertOutOfBounds(() -> value.getFloats(index, 0, new float[16], 0, offset));
            }
        }
        assertThat(test.listener().drainEvents()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1, 3, 1 << 20, Integer.MAX_VALUE})
    void accessToAFreedOrUnknownBlockThrows(int index) {
        try (var value = test.write("k", TYPE)) {
            ByteSource slice = value.slice(block, 0, 8);
            value.allocate(8);
            value.free(block);
            assertOutOfBounds(() -> value.getByte(index, 0));
            assertOutOfBounds(() -> value.putByte(index, 0, (byte) 1));
            assertOutOfBounds(() -> value.free(index));
            assertOutOfBounds(() -> value.resize(index, 8));
            assertOutOfBounds(() -> value.asSegment(index));
            assertOutOfBounds(() -> Bytes.copyOf(slice));
        }
    }

    @Test
    void invalidSizesAndFreeingTheRootThrow() {
        try (var value = test.write("k", TYPE)) {
            assertThrows(IllegalArgumentException.class, () -> value.allocate(-1));
            assertThrows(
                    IllegalArgumentException.class,
                    () -> value.resize(block, Blocks.MAX_BLOCK_BYTES + 1));
            assertThrows(IllegalArgumentException.class, () -> value.create(-1));
            assertThrows(IllegalArgumentException.class, () -> value.free(ROOT));
        }
    }

    @Test
    void readHandleRejectsWrites() {
        try (var value = test.read("k", TYPE)) {
            assertThrows(IllegalStateException.class, () -> value.putByte(ROOT, 0, (byte) 1));
            assertThrows(IllegalStateException.class, () -> value.allocate(1));
            assertThrows(IllegalStateException.class, () -> value.resize(block, 1));
            assertThrows(IllegalStateException.class, () -> value.free(block));
            assertThrows(IllegalStateException.class, () -> value.create(100_000));
            assertThat(value.asSegment(block).isReadOnly()).isTrue();
        }
    }

    @Test
    void closedHandleHasNoBlocks() {
        BlockValue value = test.write("k", TYPE);
        value.putByte(ROOT, 0, (byte) 1);
        value.close();
        assertOutOfBounds(() -> value.putByte(ROOT, 0, (byte) 1));
        assertOutOfBounds(() -> value.allocate(1));
    }

    @Test
    void handleFollowsDeletionReplacementAndFlush() {
        try (var value = test.write("k", TYPE)) {
            value.putByte(block, 0, (byte) 1);
            test.delete("k");
            assertOutOfBounds(() -> value.putByte(block, 0, (byte) 1));

            try (var other = test.write("k", OTHER_TYPE)) {
                other.create(8);
            }
            assertThrows(CommandException.class, () -> value.getByte(ROOT, 0));

            value.create(8);
            value.putByte(ROOT, 0, (byte) 1);
            test.store().flush(0);
            assertOutOfBounds(() -> value.putByte(ROOT, 0, (byte) 1));
        }
    }

    @Test
    void keyOfAnotherModuleTypeIsRejected() {
        assertThrows(CommandException.class, () -> test.read("k", OTHER_TYPE));
        assertThat(test.db().getStoredType(Bytes.of("k"))).isSameAs(TYPE);
    }

    @Test
    void segmentIsClosedByAWriteThroughAnyHandleAndByClosing() {
        try (var writer = test.write("k", TYPE)) {
            BlockValue reader = test.read("k", TYPE);
            MemorySegment beforeWrite = reader.asSegment(block);
            writer.free(block);
            assertThat(beforeWrite.scope().isAlive()).isFalse();

            MemorySegment beforeClose = reader.asSegment(ROOT);
            assertThat(beforeClose.isAccessibleBy(new Thread(() -> {}))).isFalse();
            reader.close();
            assertThat(beforeClose.scope().isAlive()).isFalse();
        }
    }

    private static void assertOutOfBounds(Executable access) {
        assertThrows(IndexOutOfBoundsException.class, access);
    }
}
