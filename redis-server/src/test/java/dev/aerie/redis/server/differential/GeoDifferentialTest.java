package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.ReplyMatcher;
import dev.aerie.redis.testkit.differential.Workload;

/** All locations are distinct, since the order of equal distances is unspecified in Redis. */
class GeoDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        10* GEOADD $key [NX|XX] [CH] ($location $member)...
                        GEOADD $key (NX XX|CH CH|CH NX) $location $member
                        GEOADD edge $odd m ; GEOPOS edge m ; GEOHASH edge m ; DEL edge
                        2* GEOPOS $key [$member...]
                        2* GEOHASH $key [$member...]
                        3* GEODIST $key $member $member [$unit]
                        6* GEOSEARCH $key $from $by $selection $details
                        GEOSEARCH $key ($from|$by|ANY|STOREDIST|STORE out|ASC)... [$from $by]
                        2* GEOSEARCHSTORE $target $key $from $by $selection [WITHDIST|ASC|ASC|ASC]
                        2* (GEORADIUS|GEORADIUS_RO) $key $point $length $unit $selection $details
                        2* (GEORADIUSBYMEMBER|GEORADIUSBYMEMBER_RO) $key $member $length $unit $selection $details
                        (GEORADIUS $key $point|GEORADIUSBYMEMBER $key $member) $length $unit $selection STORE $target
                        (GEORADIUS_RO $key $point|GEORADIUS $key $point) 1 km WITHHASH STORE out
                        ! GEOSEARCHSTORE far $key $from $by STOREDIST ; ZSCORE far $member => near ; DEL far
                        ! GEORADIUS $key $point $length $unit STOREDIST far ; ZSCORE far $member => near ; DEL far
                        ZREM $key $member
                        """)
                .matcher("near", ReplyMatcher.comparingLeaves(GeoDifferentialTest::areNear))
                .define("member", "m{0..60}")
                .define("target", "out|out|foreign|k0")
                .define("location", "$local|$local|$global|$global|$global|$polar|$antimeridian")
                .define("point", "$location|$location|$location|$location|$location|$odd")
                .define("local", "13.{300000..400000} 38.{100000..200000}")
                .define("global", "{-179..179}.{0..999999} {-84..84}.{0..999999}")
                .define("polar", "{-179..179}.{0..999} (84|-84|79|-67).{0..999}")
                .define("antimeridian", "(179|-179).{9000..9999} {-1..1}.{0..999}")
                .define(
                        "odd",
                        "(180|-180|180.1|inf|{0..9}.{0..999}) (85.05112878|-85.05112878|85.06|-90|1.{0..9999})")
                .define("length", "{1..30}|{1..9000}|{0..9000}.5|{1..50000}|0.001|-1|inf")
                .define("unit", "m|km|KM|km|km|ft|mi|mi|yd")
                .define("from", "FROMMEMBER $member|FROMLONLAT $point")
                .define("by", "BYRADIUS $length $unit|BYBOX $length $length $unit")
                .define("selection", "[ASC|DESC] [COUNT {0..8} [ANY]]")
                .define("details", "[WITHCOORD] [WITHDIST] [WITHHASH]")
                .alsoWith("zset-max-listpack-entries 0");
    }

    /** A stored distance has full precision, and its last digits depend on the math library. */
    private static boolean areNear(Frame aerie, Frame redis) {
        double expected = Double.parseDouble(redis.text());
        return Math.abs(Double.parseDouble(aerie.text()) - expected) <= 1e-6;
    }
}
