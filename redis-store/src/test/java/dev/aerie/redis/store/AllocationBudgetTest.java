package dev.aerie.redis.store;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllocationBudgetTest {
    private static final int ELEMENT_COUNT = 3_000;
    private static final Bytes HUGE = Bytes.of("h".repeat(1_000_000));

    /** Denies every reservation once {@code remainingBytes} have been reserved. */
    private static final class CountdownBudget implements AllocationBudget {
        long remainingBytes = Long.MAX_VALUE;
        long chargedBytes;

        @Override
        public void charge(long bytes) {
            chargedBytes += bytes;
        }

        @Override
        public void reserve(long bytes) {
            remainingBytes -= bytes;
            if (remainingBytes < 0) {
                throw new OutOfMemoryError();
            }
        }

        @Override
        public boolean tryReserveHeap(long bytes) {
            return true;
        }

        @Override
        public boolean isNearLimit() {
            return false;
        }
    }

    @AutoClose private final TestStore test = new TestStore();
    private final CountdownBudget budget = new CountdownBudget();

    @BeforeEach
    void installBudget() {
        test.store().setBudget(budget);
    }

    @AfterEach
    void assertNoLeak() {
        test.assertNoLeak();
    }

    @Test
    void everyPageIsCharged() {
        for (String type : List.of("string", "list", "set", "hash", "zset")) {
            populate(type);
        }
        assertThat(budget.chargedBytes).isGreaterThanOrEqualTo(test.store().touchedBytes());
    }

    @ParameterizedTest
    @ValueSource(strings = {"string", "list", "set", "hash", "zset"})
    void copyDeniedAtAnyPointLeaksNothing(String type) {
        populate(type);
        test.set("target", "old");
        test.finishLazyFree();
        long usedBytes = test.store().usedBytes();
        int eventCount = test.listener().count();
        for (long allowedBytes : new long[] {0, 25_000, 50_000}) {
            budget.remainingBytes = allowedBytes;
            try (var source = test.read(type, Type.ANY);
                    var target = test.write("target", Type.ANY)) {
                assertThatThrownBy(() -> source.copyTo(target))
                        .isInstanceOf(OutOfMemoryError.class);
                assertThat(test.store().hasUnreportedWrites()).isFalse();
            }
            test.finishLazyFree();
            assertThat(test.store().usedBytes()).isEqualTo(usedBytes);
            assertThat(test.listener().count()).isEqualTo(eventCount);
        }
        assertThat(test.get("target")).isEqualTo("old");
    }

    @Test
    void deniedStringGrowthLeavesItUnchanged() {
        populate("string");
        String content = test.get("string");
        budget.remainingBytes = 1_000_000;
        for (String key : List.of("string", "missing")) {
            try (var value = test.write(key, Type.STRING)) {
                assertThatThrownBy(() -> value.growTo(2_000_000))
                        .isInstanceOf(OutOfMemoryError.class);
                assertThat(test.store().hasUnreportedWrites()).isFalse();
            }
        }
        budget.remainingBytes = Long.MAX_VALUE;
        assertThat(test.get("string")).isEqualTo(content);
        assertThat(test.get("missing")).isNull();
    }

    @Test
    void aFieldGetsAnExpirationTimeWithoutACopyOfItsValue() {
        Bytes field = Bytes.of("f");
        try (var hash = test.write("hash", Type.HASH)) {
            hash.put(field, HUGE, NO_DEADLINE);
            long chargedBytes = budget.chargedBytes;
            for (long expirationTime : new long[] {test.now() + 1_000, NO_DEADLINE}) {
                hash.setDeadline(field, expirationTime);
                assertThat(hash.deadline(field)).isEqualTo(expirationTime);
                assertThat(Bytes.copyOf(hash.get(field))).isEqualTo(HUGE);
            }
            assertThat(budget.chargedBytes - chargedBytes).isLessThan(HUGE.length() / 4);
        }
    }

    @Test
    void aHugeMemberIsFoundAfterItsIndexHasGrown() {
        try (var set = test.write("set", Type.SET)) {
            set.add(HUGE);
        }
        populate("set");
        try (var set = test.read("set", Type.SET)) {
            assertThat(set.contains(HUGE)).isTrue();
        }
    }

    /** The change comes before the field's first slice, between two of them, or after the last. */
    @ParameterizedTest
    @ValueSource(strings = {"overwrite", "expire", "remove"})
    void aHugeFieldIsSavedInSlicesWhileItChanges(String change) {
        Bytes field = Bytes.of("f");
        for (int sliceCount = 1; sliceCount < 8; sliceCount++) {
            test.delete("hash");
            try (var hash = test.write("hash", Type.HASH)) {
                hash.put(field, HUGE, NO_DEADLINE);
            }
            RecordingSink sink = test.beginSnapshot();
            for (int i = 0; i < sliceCount; i++) {
                test.store().runSnapshotSlice();
            }
            assertThat(sink.isFinished()).isEqualTo(sliceCount > 6);
            try (var hash = test.write("hash", Type.HASH)) {
                switch (change) {
                    case "overwrite" ->
                            hash.put(field, Bytes.of("n".repeat(HUGE.length())), NO_DEADLINE);
                    case "expire" -> hash.setDeadline(field, test.now() + 1_000);
                    default -> hash.remove(field);
                }
            }
            test.finishSnapshot();
            assertThat(sink.get("hash").value().elements()).containsExactly(field, HUGE);
        }
    }

    /** Creates a value of about 300 KB under the key {@code type}. */
    private void populate(String type) {
        for (int i = 0; i < ELEMENT_COUNT; i++) {
            Bytes element = Bytes.of("%0100d".formatted(i));
            try (var value = test.write(type, Type.ANY)) {
                switch (type) {
                    case "string" -> value.as(Type.STRING).write(100L * i, element);
                    case "list" -> value.as(Type.LIST).push(ListValue.End.RIGHT, element);
                    case "set" -> value.as(Type.SET).add(element);
                    case "hash" -> value.as(Type.HASH).put(element, element, NO_DEADLINE);
                    default -> value.as(Type.SORTED_SET).put(element, i);
                }
            }
        }
    }
}
