package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.Workload;

/**
 * The commands and options that only Valkey has. Most are never mutated, since their errors follow
 * Redis. All locations are distinct, since the order of equal distances is unspecified.
 */
class ValkeyOptionsDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected String getPeerProgram() {
        return RedisPeer.VALKEY;
    }

    @Override
    protected Workload workload() {
        Workload workload =
                Workload.of(
                                """
                                6* ! GEOADD $geo ($location m{0..60})...
                                4* ! GEOSEARCH $geo $polygon [ASC|DESC] [COUNT {1..8} [ANY]] [WITHDIST] [WITHHASH]
                                2* ! GEOSEARCHSTORE out $geo $polygon [COUNT {1..8}]
                                ! GEOSEARCH $geo BYPOLYGON ({-1..5}|$junk) $location $location ($location|181 0|x 0)
                                ! GEOSEARCH $geo ($polygon|FROMLONLAT 1 1) $polygon [BYRADIUS 1 km]
                                3* ! HSETEX $key [NX|XX|NX XX|XX XX] [FNX|FXX] [PXAT 9000000000000|KEEPTTL] FIELDS #(f{0..3} $value)
                                ! SET $key v{0..1}
                                DELIFEQ $key v{0..1}
                                ! DEL $key
                                """)
                        .define("geo", "g0|g0|g1|g1|missing|foreign")
                        .define("location", "{10..14}.{0..999999} {40..44}.{0..999999}")
                        .define(
                                "polygon",
                                "BYPOLYGON (3|4 $location|5 $location $location) $location $location $location");
        return RedisPeer.isAtLeast(RedisPeer.VALKEY, "9.2")
                ? workload.addAll(
                        """
                        3* ! MOVE $key {0..2} [REPLACE]
                        ! SELECT {0..2}
                        ! PEXPIREAT $key 900000000000{0..9}
                        """)
                : workload;
    }
}
