package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class SetDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        6* SADD $key $member...
                        3* SADD $key $int...
                        3* SREM $key $member...
                        3* SMOVE $key $key $member
                        SCARD $key
                        2* SISMEMBER $key $member
                        SMISMEMBER $key $member...
                        SMEMBERS $key => unordered
                        2* ! SSCAN $key 0 [MATCH $pattern] COUNT 100000 [NOVALUES|COUNT 0] => scan
                        ! SSCAN $key (junk|18446744073709551616|0 COUNT|0 TYPE set)
                        3* (SUNION|SINTER|SDIFF) $key... => unordered
                        3* (SUNIONSTORE|SINTERSTORE|SDIFFSTORE) $key $key...
                        SDIFFSTORE $key $key none none none none none $key...
                        2* SINTERCARD #($key) [LIMIT $int] [LIMIT {0..3}]
                        3* SRANDMEMBER $key [{-9..9}|1000|9223372036854775807|-9223372036854775808] => shape
                        ! SPOP $key (0|-1|junk|1 1|100000) => unordered
                        ! SUNIONSTORE popped $key ; SPOP popped [{1..9}] => shape ; SCARD popped ; DEL popped
                        4* ! SADD grown ($int|$int|$int|$member)... ; OBJECT ENCODING grown
                        ! SREM grown $member... ; OBJECT ENCODING grown
                        ! DEL grown
                        ! COPY $key $key REPLACE
                        PEXPIREAT $key 9000000000000
                        DEL $key
                        """)
                .since(
                        "8.12",
                        newer ->
                                newer.addAll(
                                        """
                                        4* (SUNIONCARD|SDIFFCARD) #($key) [APPROX] [LIMIT ({0..9}|$int)] [APPROX|LIMIT 3|||]
                                        2* (SUNIONCARD|SDIFFCARD) 8 $key $key $key $key $key $key grown none [LIMIT {0..30}]
                                        (SUNIONCARD|SDIFFCARD) $int $key $key
                                        5* SADDEX $key [MNX|MXX] [$expiration|KEEPTTL] MEMBERS #($member) [MXX|EX|KEEPTTL||||||]
                                        3* SEXPIREAT $key $second [NX|XX|GT|LT] MEMBERS #($member)
                                        3* SPEXPIREAT $key $milli [NX|GT] MEMBERS #($member) [XX|LT|MEMBERS 1 a|||]
                                        6* (SEXPIRETIME|SPEXPIRETIME) $key MEMBERS #($member)
                                        (STTL|SPTTL) $key MEMBERS #($member) => millis
                                        2* SPERSIST $key MEMBERS #($member)
                                        ! SADDEX relative (EX|PX) {1000000..9000000} MEMBERS #($member) ; STTL relative MEMBERS #($member) => seconds
                                        ! (SEXPIRE|SPEXPIRE) relative ({1000000..9000000}|0|-1) [NX|XX] MEMBERS #($member)
                                        ! SADDEX grown PXAT 9000000000000 MEMBERS 1 $member ; OBJECT ENCODING grown
                                        ! SPEXPIREAT grown $milli MEMBERS 1 $member ; OBJECT ENCODING grown
                                        ! ZUNION #($key) => unordered
                                        """))
                .define("second", "900000000{0..3}|900000000{0..3}|1|0|-1|70368744178")
                .define(
                        "milli",
                        "900000000{0..3}00{0..1}|900000000{0..3}00{0..1}|1|70368744177663|70368744177664")
                .define("expiration", "EXAT $second|PXAT $milli")
                .define("member", "m{0..9}|m{0..9}|{-10..10}|$value")
                .alsoWith(
                        "set-max-intset-entries 6",
                        "set-max-listpack-entries 4",
                        "set-max-listpack-value 5")
                .alsoWith("set-max-intset-entries 0", "set-max-listpack-entries 0");
    }
}
