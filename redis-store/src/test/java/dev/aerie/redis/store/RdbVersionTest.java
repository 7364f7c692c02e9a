package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbVersions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A database knows the lowest RDB version of its values from counters. */
class RdbVersionTest {
    @ParameterizedTest
    @ValueSource(strings = {"0", "128"})
    void versionRisesExactlyWhileAHashHasAFieldTtl(String maxListpackEntries) {
        try (var test = new TestStore("hash-max-listpack-entries", maxListpackEntries)) {
            test.set("string", "v", test.now() + 1_000);
            Bytes field = Bytes.of("field");
            try (var hash = test.write("hash", Type.HASH);
                    var target = test.store().database(1).forWrite(field, Type.HASH)) {
                hash.put(field, field);
                assertVersions(test.db(), 11, 11);

                hash.setDeadline(field, test.now() + 1_000);
                assertVersions(test.db(), 12, 80);
                assertThat(test.store().getRdbVersion(hash, RdbFlavour.REDIS)).isEqualTo(12);

                hash.moveTo(target);
                assertVersions(test.db(), 11, 11);
                assertVersions(test.store().database(1), 12, 80);

                target.setDeadline(field, Value.NO_DEADLINE);
                assertVersions(test.store().database(1), 11, 11);
                assertThat(test.store().getRdbVersion(target, RdbFlavour.REDIS)).isEqualTo(11);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"11, 11, 11", "11, 80, 80", "12, 17, 17", "14, 80, 14", "80, 80, 80", "11, 14, 14"})
    void combinedVersionHoldsBothAndPrefersRedisFlavour(int first, int second, int expected) {
        assertThat(RdbVersions.combine(first, second)).isEqualTo(expected);
        assertThat(RdbVersions.combine(second, first)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"1, true", "17, true", "18, false", "79, false", "81, true", "82, false"})
    void knowsVersionsUpToRedis17AndValkey81(int version, boolean expected) {
        assertThat(RdbFlavour.isKnown(version)).isEqualTo(expected);
    }

    private static void assertVersions(Database database, int redisVersion, int valkeyVersion) {
        assertThat(database.getRdbVersion(RdbFlavour.REDIS)).isEqualTo(redisVersion);
        assertThat(database.getRdbVersion(RdbFlavour.VALKEY)).isEqualTo(valkeyVersion);
    }
}
