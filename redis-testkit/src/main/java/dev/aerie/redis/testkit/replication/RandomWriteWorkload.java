package dev.aerie.redis.testkit.replication;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.differential.Workload;
import java.util.List;
import java.util.random.RandomGenerator;

/** Random writes of every type, with TTLs of either a few milliseconds or years. */
public final class RandomWriteWorkload {
    private static final String COMMON =
            """
            3* ! SET s{0..9} $value [NX|XX] [GET] [$ttl|KEEPTTL]
            ! (APPEND|GETSET|SETNX) s{0..9} $value
            ! (INCR|DECR|GETDEL) s{0..9}
            ! (INCRBY s{0..9} {-9..9}|INCRBYFLOAT s{0..9} {0..9}.5|SETRANGE s{0..9} {0..40} $value)
            ! (MSET|MSETNX) (s{0..9} $value)...
            ! GETEX s{0..9} ($ttl|PERSIST)
            ! (SETBIT s{0..9} {0..999} {0..1}|BITFIELD s{0..9} INCRBY u8 {0..64} {0..99})
            ! BITOP (AND|OR|XOR) s{0..9} s{0..9}...
            ! (PFADD p{0..2} $value...|PFMERGE p{0..2} p{0..2}...|PFCOUNT p{0..2})
            3* ! (LPUSH|RPUSH) l{0..3} $value...
            ! ((LPOP|RPOP) l{0..3} [{1..3}]|LMPOP #(l{0..3}) LEFT COUNT 2)
            ! (LMOVE l{0..3} l{0..3} LEFT RIGHT|LSET l{0..3} {0..3} $value|LREM l{0..3} 1 $value)
            ! (LINSERT l{0..3} BEFORE $value $value|LTRIM l{0..3} 1 {5..200})
            ! MULTI ; BLMOVE l{0..3} l{0..3} RIGHT LEFT 0 ; BZPOPMIN z{0..3} 0 ; BLPOP l{0..3} 0 ; EXEC
            ! SORT l{0..3} BY nosort STORE l{0..3}
            3* ! SADD e{0..3} $value...
            ! (SPOP e{0..3} [{1..5}]|SREM e{0..3} $value...|SMOVE e{0..3} e{0..3} $value)
            ! (SUNIONSTORE|SINTERSTORE|SDIFFSTORE) e{0..3} e{0..3}...
            3* ! ZADD z{0..3} [GT|NX] ({-9..9} $value)...
            ! (ZINCRBY z{0..3} 0.1 $value|ZPOPMAX z{0..3} [2]|ZREMRANGEBYRANK z{0..3} 0 {0..2})
            ! ((ZUNIONSTORE|ZDIFFSTORE) z{0..3} #(z{0..3})|ZRANGESTORE z{0..3} z{0..3} 0 {0..50})
            ! GEOADD g {-99..99} {-60..60} $value
            3* ! HSET h{0..3} (f{0..9} $value)...
            ! (HDEL h{0..3} f{0..9}...|HINCRBY h{0..3} f{0..9} 2|HINCRBYFLOAT h{0..3} f{0..9} 0.25)
            2* ! HPEXPIRE h{0..3} $fieldMillis [NX|GT] FIELDS #(f{0..9})
            ! ((HPERSIST|HGETDEL) h{0..3}|HGETEX h{0..3} (PX $fieldMillis|PERSIST)) FIELDS #(f{0..9})
            ! HSETEX h{0..3} [FNX|FXX] [PX $fieldMillis|KEEPTTL] FIELDS #(f{0..9} $value)
            3* ! XADD x{0..1} [MAXLEN [~] {5..150}] * f $value
            ! XGROUP (CREATE x{0..1} g{0..1} 0 MKSTREAM|DELCONSUMER x{0..1} g{0..1} c{0..2})
            2* ! XREADGROUP GROUP g{0..1} c{0..2} COUNT 2 [NOACK] STREAMS x{0..1} >
            ! (XAUTOCLAIM x{0..1} g{0..1} c{0..2} 0 0 COUNT 2|XTRIM x{0..1} MAXLEN {0..90})
            ! (DEL|UNLINK|PERSIST) $any
            ! PEXPIRE $any $millis
            ! (RENAME s{0..9} s{0..9}|COPY $any copy REPLACE|MOVE $any {0..2})
            ! SELECT {0..2}
            ! MULTI ; INCR n ; SELECT {0..2} ; RPUSH l{0..3} $long ; PUBLISH news $value ; EXEC
            ! EVAL $script 1 e{0..3}
            ! FUNCTION LOAD REPLACE $library ; FCALL stamp 1 s{0..9}
            """;

    /** What Redis 8.0 lacks, and so must reach it as something else. */
    private static final String NEWER =
            """
            ! SET s{0..9} $value (IFEQ|IFNE) $value [$ttl]
            ! (DELEX s{0..9} [IFNE $value]|DELIFEQ s{0..9} $value)
            ! INCREX s{0..9} [BYINT {-9..9}|BYFLOAT 0.5] [UBOUND 99 SATURATE] [$ttl|PERSIST]
            ! BITOP (DIFF|ONE|ANDOR) s{0..9} s{0..9} s{0..9}
            ! XADD x2 {1..99999}-1 f v ; XGROUP CREATE x2 g 0 ; XREADGROUP GROUP g c STREAMS x2 > ; DEL x2 ; XADD x2 1-1 f v ; XADD x2 2-1 f v ; XGROUP CREATE x2 g 0 ; XREADGROUP GROUP g c STREAMS x2 > ; (XDELEX x2|XACKDEL x2 g) [KEEPREF|DELREF|ACKED] IDS 1 {1..2}-1
            """;

    private final Workload workload;
    private final RandomGenerator random;

    /** The further templates are in the notation of {@link Workload}. */
    public RandomWriteWorkload(RandomGenerator random, boolean withNewer, String extraTemplates) {
        this.random = random;
        workload =
                Workload.of(COMMON + (withNewer ? NEWER : "") + extraTemplates)
                        .define("any", "s{0..9}|l{0..3}|e{0..3}|z{0..3}|h{0..3}|x{0..1}")
                        .define("millis", "{1..30}|{100..999}000000000")
                        .define("fieldMillis", "$millis")
                        .define("ttl", "PX $millis")
                        .define(
                                "script",
                                _ ->
                                        "local m = redis.call('SPOP', KEYS[1]) redis.call('RPUSH', 'l0', m or redis.call('TIME')[2])")
                        .define(
                                "library",
                                draw ->
                                        "#!lua name=lib\nredis.register_function('stamp', function(k) return redis.call('SET', k[1], redis.call('TIME')[2] + "
                                                + draw.nextInt(3)
                                                + ") end)");
    }

    public void disableFieldExpiration() {
        workload.define("fieldMillis", "{100..999}000000000");
    }

    /** Runs about this many on the server there. Many fail, as for a wrong type, which is fine. */
    public void run(int port, int count) {
        List<List<Bytes>> commands = workload.commands(random, count);
        try (var connection = new Connection(port)) {
            connection.write(Connection.encode(commands));
            for (int i = 0; i < commands.size(); i++) {
                connection.read();
            }
        }
    }
}
