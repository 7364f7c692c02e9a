package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.store.spi.ExpiryMode;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
    @AutoClose private final TestStore test = new TestStore();

    private void expiredKeyUnder(ExpiryMode mode) {
        test.store().setExpiryMode(mode);
        test.set("k", "v", test.now() + 10);
        test.advance(10);
        assertThat(test.get("k")).isEqualTo("v");
        test.advance(1);
        test.listener().drainEvents();
    }

    @Test
    void primaryDeletesExpiredKeysOnLookup() {
        expiredKeyUnder(ExpiryMode.DELETE);
        assertThat(test.get("k")).isNull();
        assertThat(test.listener().drainEvents()).containsExactly("EXPIRED k", "keymiss k");
        assertThat(test.db().size()).isZero();
    }

    @Test
    void hiddenExpiredKeyIsDeletedOnlyByAWrite() {
        expiredKeyUnder(ExpiryMode.HIDE);
        test.expireFully();
        assertThat(test.get("k")).isNull();
        test.db().scan(0, 10, (key, _) -> assertThat(key).isNull());
        assertThat(test.db().randomKey()).hasToString("k");
        assertThat(test.db().size()).isOne();

        assertThat(test.delete("k")).isFalse();
        assertThat(test.listener().drainEvents()).containsExactly("keymiss k", "EXPIRED k");
    }

    @Test
    void replayIgnoresExpirationTimes() {
        expiredKeyUnder(ExpiryMode.IGNORE);
        test.expireFully();
        assertThat(test.get("k")).isEqualTo("v");
        assertThat(test.listener().drainEvents()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void activeExpiryRemovesExactlyTheExpiredKeysInBoundedSlices(boolean clusterMode) {
        try (var many = new TestStore(8, clusterMode)) {
            for (int i = 0; i < 12_000; i++) {
                many.set("timed" + i, "v", many.now() + i);
                many.set("plain" + i / 4, "v");
            }
            int last = many.store().databaseCount() - 1;
            many.store().swap(0, last);
            Database db = many.store().database(last);
            for (int left = 8_000; left >= 0; left -= 4_000) {
                many.advance(4_000);
                many.expireSlice();
                assertThat(db.expiringKeyCount()).isGreaterThan(left);
                for (int slice = 0; slice < 30; slice++) {
                    many.expireSlice();
                }
                assertThat(db.expiringKeyCount()).isEqualTo(left);
                assertThat(db.size()).isEqualTo(3_000 + left);
            }
            many.assertNoLeak();
        }
    }
}
