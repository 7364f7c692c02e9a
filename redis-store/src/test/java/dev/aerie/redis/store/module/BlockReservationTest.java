package dev.aerie.redis.store.module;

import static dev.aerie.redis.api.type.Blocks.ROOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.RecordingSink;
import dev.aerie.redis.store.TestStore;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BlockReservationTest {
    private static final Type<BlockValue> TYPE = Type.ofBlocks("test-blks", new BlockListCodec());
    private static final long RESERVED_BYTES = 1 << 20;

    @AutoClose private final TestStore test = new TestStore();

    @BeforeEach
    void createValue() {
        test.store().moduleTypes().add("test", List.of(TYPE));
        try (var value = test.write("k", TYPE)) {
            value.create(16);
            value.putInt(ROOT, 0, 1);
        }
        test.listener().drainEvents();
    }

    @AfterEach
    void assertNoLeak() {
        test.assertNoLeak();
        assertThat(test.store().reservedBytes()).isZero();
    }

    @Test
    void reservedBytesCountForTheValueAndItsCopy() {
        try (var value = test.write("k", TYPE);
                var copy = test.write("copy", TYPE)) {
            value.addReservedBytes(RESERVED_BYTES);
            value.free(value.allocate(8)); // which would make another value inline again
            value.copyTo(copy);
            assertThat(copy.memoryUsage()).isGreaterThan(RESERVED_BYTES);
            assertThat(test.store().usedBytes()).isGreaterThan(2 * RESERVED_BYTES);

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> value.addReservedBytes(-RESERVED_BYTES - 1));
            value.addReservedBytes(-RESERVED_BYTES);
            assertThat(value.memoryUsage()).isLessThan(1_000);
            assertThat(test.store().reservedBytes()).isEqualTo(RESERVED_BYTES);
        }
    }

    @Test
    void reorganizingIsNoWriteButPreservesASnapshot() {
        RecordingSink sink = test.beginSnapshot();
        try (var value = test.read("k", TYPE)) {
            value.reorganize(() -> {
                value.resize(ROOT, 1_000);
                value.putInt(ROOT, 4, 7);
            });
            assertThatIllegalStateException().isThrownBy(() -> value.putInt(ROOT, 4, 8));
        }
        test.finishSnapshot();

        assertThat(test.listener().drainEvents()).isEmpty();
        assertThat(BlockListCodec.parse(sink.get("k").value()).get(ROOT).length()).isEqualTo(16);
        try (var value = test.read("k", TYPE)) {
            assertThat(value.getInt(ROOT, 4)).isEqualTo(7);
        }
    }
}
