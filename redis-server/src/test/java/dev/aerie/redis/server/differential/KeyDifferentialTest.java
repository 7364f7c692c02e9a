package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class KeyDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        6* SET $key $value [EX 5000]
                        APPEND $key $value
                        SETRANGE $key 20000 $value
                        HSET $key $value $value
                        HSETEX $key PXAT 9000000000000 FIELDS 1 f $value
                        SADD $key $value
                        ZADD $key 1 $value
                        INCR $key
                        2* (DEL|UNLINK) $key...
                        (EXISTS|TOUCH) $key...
                        TYPE $key
                        3* (RENAME|RENAMENX) $key $key
                        3* COPY $key $key [DB $db] [REPLACE]
                        2* MOVE $key $db
                        ! SELECT {0..2}
                        2* (EXPIRE $key $seconds|PEXPIRE $key $millis) [NX|XX]
                        4* (EXPIREAT $key $at|PEXPIREAT $key $atMillis) [(NX|XX|GT|LT)...]
                        ! PEXPIREAT $key 9000000000{0..9}{0..9}{0..9} ; EXPIRETIME $=key ; PEXPIRETIME $=key
                        PERSIST $key
                        (TTL|EXPIRETIME) $key => seconds
                        (PTTL|PEXPIRETIME) $key => millis
                        KEYS $pattern => unordered
                        ! SCAN 0 [MATCH $pattern] [TYPE (string|STRING|set|zset|hash|none)] COUNT 10000 => scan
                        ! SCAN (-1|x|''|18446744073709551616|0 COUNT (0|-1|x)|0 NOVALUES|0 MATCH) => kind
                        DBSIZE
                        RANDOMKEY => kind
                        3* OBJECT (ENCODING|FREQ) $key => encoding
                        OBJECT (IDLETIME|REFCOUNT) $key => kind
                        """)
                .define("db", "{0..2}|{0..2}|{0..2}|-1|16|4294967296")
                .define(
                        "seconds",
                        "{1000..9000}|{1000..9000}|0|-1|9223372036854775|9223372036854776|-9223372036854776")
                .define(
                        "millis",
                        "{1000000..9000000}|0|-1|9223372036854775807|-9223372036854775808")
                .define("at", "900000000{0..9}|900000000{0..9}|1|-1|9223372036854776")
                .define(
                        "atMillis",
                        "900000000{0..9}000|900000000{0..9}500|1|-1|9223372036854775000")
                .wrongTypeCommand("SADD foreign member");
    }
}
