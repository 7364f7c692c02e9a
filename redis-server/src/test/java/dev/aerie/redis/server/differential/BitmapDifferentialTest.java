package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class BitmapDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return createWorkload();
    }

    static Workload createWorkload() {
        return Workload.of(
                        """
                        5* SETBIT $key $offset (0|1|1|1|2|-1)
                        2* GETBIT $key $offset
                        2* SET $key ($value|$run)
                        DEL $key
                        5* BITCOUNT $key [$position $position [BYTE|BIT]]
                        8* BITPOS $key (0|1|0|1|2) [$position [$position [BYTE|BIT]]]
                        3* BITOP (AND|OR|XOR) $key $key...
                        BITOP NOT $key $key [$key]
                        9* BITFIELD $key ($get|$get|$write|$write|$write|OVERFLOW (WRAP|SAT|FAIL))...
                        3* BITFIELD $key OVERFLOW (SAT|FAIL) $write...
                        2* BITFIELD_RO $key [$get...] [$get|$write|OVERFLOW SAT]
                        """)
                .define(
                        "offset",
                        "{0..70}|{0..70}|{0..999}|{65500..65600}|{0..200000}|-1|4294967296")
                .since(
                        "8.12",
                        workload ->
                                workload.addAll(
"""
5* BITRANGEINTARRAY $key $position $position (BYTE|BIT|ZEROS|LIMIT {-1..99})... LIMIT {0..200}
BITRANGEINTARRAY $key $index $index [BIT]
"""))
                .define("position", "$index|$index|{-999..999}|{-200000..200000}")
                .define(
                        "field",
                        "(i{1..64}|u{1..63}|i{1..9}|u{1..9}|i64|u63|(u64|i65|i0|I8|U8|x)) ({0..20}|#{0..3}|$offset)")
                .define("get", "GET $field")
                // Redis saturates at the wrong end when SET is given a number near the lowest.
                .define(
                        "write",
                        "SET $field ({-300..300}|2147483648|9223372036854775807|-4294967296)|INCRBY $field $int")
                .define(
                        "run",
                        random ->
                                (random.nextBoolean() ? "\0" : "\377")
                                        .repeat(random.nextInt(random.nextInt(1, 20_000))))
                .since("8.2", newer -> newer.addAll("4* BITOP (DIFF|DIFF1|ANDOR|ONE) $key $key..."))
                .wrongTypeCommand("SADD foreign member");
    }
}
