package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;
import java.util.stream.Collectors;

class StringDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        3* GET $key
                        3* SET $key $value
                        6* SET $key $value [NX|XX] [GET] [$expiration|KEEPTTL]
                        2* SET $key $value (NX|XX|GET|KEEPTTL|PERSIST|$expiration)...
                        SETNX $key $value
                        ! SETEX $key $seconds $value
                        ! PSETEX $key $millis $value
                        GETSET $key $value
                        GETDEL $key
                        3* GETEX $key [$expiration|PERSIST] [$expiration|PERSIST|NX]
                        MGET $key...
                        MSET ($key $value)...
                        MSETNX ($key $value)...
                        2* (INCR|DECR) $key
                        3* (INCRBY|DECRBY) $key $int
                        2* INCRBYFLOAT $key ({-9..9}|{-99..99}.5|{0..9}.25|1e2|0x10|inf|-inf|1e5000|' 1') => digits
                        ! SET sum $double ; INCRBYFLOAT sum $double => digits ; DEL sum
                        2* APPEND $key $value
                        STRLEN $key
                        3* (GETRANGE|SUBSTR) $key $index $index
                        2* SETRANGE $key ({-1..12}|{0..300}|536870912|9223372036854775807) $value
                        2* SET $key $letters
                        ! SETRANGE big {16300..40000} $value ; APPEND big $value
                        ! GETRANGE big {-20000..20000} {-20000..20000} ; GETEX big [$expiration]
                        ! (SET big $value GET|GETDEL big|STRLEN big|INCR big)
                        4* LCS $key $key [LEN] [IDX] [MINMATCHLEN {-1..4}] [WITHMATCHLEN]
                        2* PEXPIRETIME $key => millis
                        DEL $key
                        """)
                .define(
                        "seconds",
                        "{1000..9000}|{1000..9000}|0|-1|9223372036854775|9223372036854776")
                .define("millis", "{1000000..9000000}|{1000000..9000000}|0|-1|9223372036854775807")
                .define(
                        "expiration",
                        "EX $seconds|PX $millis|EXAT (1|0|9{100000000..999999999}|9223372036854776)|PXAT (1|-1|9000000000000|9223372036854775807)")
                .define(
                        "letters",
                        random ->
                                random.ints(random.nextInt(200), 'a', 'e')
                                        .mapToObj(Character::toString)
                                        .collect(Collectors.joining()))
                .since(
                        "8.12",
                        newer ->
                                newer.addAll(
                                        """
                                        4* SET $key $value $comparison [$expiration|KEEPTTL] [NX|IFEQ v1]
                                        ! SET $key $value (IFEQ|IFNE) $value GET
                                        2* DELEX $key [$comparison|NX v1]
                                        DIGEST $key
                                        3* MSETEX #($key $value) [NX|XX] [EX $seconds|PXAT 9000000000000|KEEPTTL] [EX 5000|GET]
                                        MSETEX $int $key $value
                                        6* INCREX $counter [BYINT $int] [LBOUND $int] [UBOUND $int] [SATURATE] [$expiration|PERSIST] [ENX]
                                        3* INCREX $counter (BYINT 1|UBOUND 5|LBOUND -5|SATURATE|ENX|PERSIST|EX 5000|BYFLOAT)...
                                        4* INCREX float BYFLOAT $decimal [LBOUND $decimal] [UBOUND $decimal] [SATURATE] [$expiration|PERSIST]
                                        ! SET float ($decimal|junk)
                                        ! SET n{0..1} $int
                                        """))
                .define(
                        "comparison",
                        "(IFEQ|IFNE) $value|(IFDEQ|IFDNE) (2d06800538d394c2|2D06800538D394C2|abc)")
                .define("counter", "n{0..1}|n{0..1}|n{0..1}|$key")
                .define("decimal", "{-9..9}|{-9..9}.5|{-99..99}.25|(1e2|0x10|inf|-inf|1e5000|-0)")
                .wrongTypeCommand("SADD foreign member");
    }
}
