package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.ReplyMatcher;
import dev.aerie.redis.testkit.differential.Workload;

/** Relative TTLs use a separate key, since the two servers may order those fields differently. */
class HashDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        6* (HSET|HMSET) $key ($field $value)...
                        HSETNX $key $field $value
                        2* HDEL $key $field...
                        3* (HGET|HEXISTS|HSTRLEN) $key $field
                        HMGET $key $field...
                        HLEN $key
                        HGETALL $key => pairs
                        (HKEYS|HVALS) $key => unordered
                        2* HINCRBY $key $field $int
                        2* HINCRBYFLOAT $key (sum|m0) ({-9..9}|{-99..99}.5|1e2|inf|1e5000|' 1') => digits
                        ! HSCAN $key 0 [MATCH $pattern] COUNT 100000 => scan-pairs
                        ! HSCAN $key 0 [MATCH $pattern] COUNT 100000 NOVALUES => scan
                        3* HRANDFIELD $key [({-9..9}|1000|4611686018427387904|-9223372036854775808) [WITHVALUES]] => shape
                        3* HEXPIREAT $key $second [NX|XX|GT|LT] FIELDS #($field)
                        3* HPEXPIREAT $key $milli [NX|XX|GT|LT] FIELDS #($field)
                        2* (HEXPIRETIME|HPEXPIRETIME) $key FIELDS #($field)
                        (HTTL|HPTTL) $key FIELDS #($field) => millis
                        2* HPERSIST $key FIELDS #($field)
                        2* HGETDEL $key FIELDS #($field)
                        3* HGETEX $key [$expiration|PERSIST] FIELDS #($field)
                        4* HSETEX $key [FNX|FXX] [$expiration|KEEPTTL] FIELDS #($field $value)
                        HSETEX $key (FNX|FXX|KEEPTTL|PERSIST|$expiration)... FIELDS 1 $field $value
                        ! HSETEX relative (EX|PX) $span FIELDS #($field 1) ; HTTL relative FIELDS #($field) => seconds
                        ! HGETEX relative (EX|PX) $span FIELDS #($field)
                        ! (HEXPIRE|HPEXPIRE) relative $span [NX|XX] FIELDS #($field)
                        2* ! HSET ordered m{0..3} {0..9} ; HGETALL ordered => ordered-pairs
                        2* ! HSETEX ordered [$expiration|KEEPTTL] FIELDS 1 m{0..3} v ; HKEYS ordered => ordered
                        ! HPERSIST ordered FIELDS 1 m{0..3} ; HVALS ordered => ordered
                        3* ! HSET grown ($field $value)... ; OBJECT ENCODING grown
                        ! HSETEX grown PXAT 9000000000000 FIELDS 1 a b ; OBJECT ENCODING grown
                        2* ! DEL grown
                        ! COPY $key $key REPLACE
                        ! RENAME $key k{0..4}
                        DEL $key
                        """)
                .define("field", "m{0..9}|m{0..9}|m{0..9}|{0..3}|$value")
                .define("second", "900000000{0..3}|900000000{0..3}|1|0|-1|70368744178")
                .define("milli", "900000000{0..3}00{0..1}|1|0|70368744177663|70368744177664")
                .define("expiration", "EXAT $second|PXAT $milli")
                .define("span", "{1000000..9000000}|{1000000..9000000}|0|-1|9223372036854775807")
                .matcher("ordered", ReplyMatcher.EXACT)
                .matcher("ordered-pairs", ReplyMatcher.EXACT)
                // Older versions order fields with equal expiration times differently.
                .before(
                        "8.12",
                        older ->
                                older.matcher("ordered", ReplyMatcher.UNORDERED)
                                        .matcher("ordered-pairs", ReplyMatcher.PAIRS))
                .since(
                        "8.6",
                        newer ->
                                newer.addAll(
                                        """
                                        2* HPEXPIREAT $key $milli [NX|GT] FIELDS #($field) [NX|XX|LT|FIELDS 1 a]
                                        2* HGETEX $key [PERSIST] FIELDS #($field) [$expiration|PERSIST|EX]
                                        2* HSETEX $key [FNX] FIELDS #($field $value) [$expiration|KEEPTTL] [FXX]
                                        """))
                .alsoWith("hash-max-listpack-entries 4", "hash-max-listpack-value 5")
                .alsoWith("hash-max-listpack-value 100");
    }
}
