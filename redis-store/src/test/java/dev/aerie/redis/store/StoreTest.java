package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.key.HashSlots;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StoreTest {
    @AutoClose private final TestStore test = new TestStore();
    private final Store store = test.store();

    @Test
    void onlyAChangeIsReportedAndOnlyWhenItsHandleCloses() {
        test.write("k", Type.STRING).close();
        assertThat(test.listener().drainEvents()).isEmpty();

        test.write("k", Type.STRING).setLong(1);
        assertThat(test.listener().drainEvents()).containsExactly("new k");
        store.closeHandles(0);
        assertThat(test.listener().drainEvents())
                .containsExactly("unannounced k", "changed k string");
    }

    @Test
    void readHandleObservesWritesAndRejectsItsOwn() {
        try (var reader = test.read("k", Type.STRING)) {
            test.set("k", "v");
            assertThat(reader.bytes()).hasToString("v");
            assertThatThrownBy(reader::delete).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aScratchValueIsFreedUnlessItIsMoved() {
        try (var dropped = test.db().scratch(Type.STRING);
                var moved = test.db().scratch(Type.STRING);
                var target = test.write("k", Type.STRING)) {
            dropped.growTo(50_000);
            moved.growTo(60_000);
            moved.moveTo(target);
        }
        assertThat(test.get("k")).hasSize(60_000);
        test.assertNoLeak();
    }

    @Test
    void flushIsImmediateAndFreesMemoryLazily() {
        fill(30_000, 10);
        long full = store.usedBytes();
        store.flush(0);
        assertThat(test.db().size()).isZero();

        store.runLazyFreeSlice();
        assertThat(store.getLazyFreePendingCount()).isBetween(15_000L, 29_999L);
        assertThat(store.usedBytes()).isBetween(full / 2, full - 1);
        test.assertNoLeak();
    }

    @Test
    void compactionReleasesThePagesOfDeletedKeys() {
        fill(20_000, 400);
        for (int i = 0; i < 20_000; i++) {
            if (i % 4 != 0) {
                test.delete("key" + i);
            }
        }
        assertThat(store.touchedBytes()).isGreaterThan(3 * store.usedBytes());

        test.compactFully();
        for (int i = 0; i < 100; i++) {
            store.trimFreePages();
        }

        assertThat(store.touchedBytes()).isLessThan(store.usedBytes() * 5 / 4);
        for (int i = 0; i < 20_000; i += 4) {
            assertEquals(i + "v".repeat(400), test.get("key" + i));
        }
        test.assertNoLeak();
    }

    @Test
    void slotsFollowTheClusterSpecification() {
        assertThat(HashSlots.of(Bytes.of("123456789"))).isEqualTo(0x31c3);
        assertThat(HashSlots.of(Bytes.of("a{123456789}{b}"))).isEqualTo(0x31c3);
        assertThat(HashSlots.of(Bytes.of("{{a}}"))).isEqualTo(HashSlots.of(Bytes.of("{a")));
        assertThat(HashSlots.of(Bytes.of("{}{a}"))).isNotEqualTo(HashSlots.of(Bytes.of("a")));
    }

    @Test
    void slotIsIndependentOfHashTagAlignment() {
        for (int padding = 0; padding < 20; padding++) {
            String before = "z".repeat(padding);
            assertThat(HashSlots.of(Bytes.of(before + "{123456789}" + before))).isEqualTo(0x31c3);
            assertThat(HashSlots.of(Bytes.of("\0".repeat(padding) + "123456789")))
                    .isEqualTo(0x31c3);
        }
    }

    private void fill(int keys, int valueBytes) {
        for (int i = 0; i < keys; i++) {
            test.set("key" + i, i + "v".repeat(valueBytes));
        }
    }
}
