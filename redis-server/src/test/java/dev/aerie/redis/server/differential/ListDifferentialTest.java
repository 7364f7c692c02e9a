package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

/** Blocking commands run inside a transaction here, where they reply immediately. */
class ListDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        12* (LPUSH|RPUSH) $key $element...
                        2* (LPUSHX|RPUSHX) $key $element...
                        3* (LPOP|RPOP) $key [$count]
                        2* LMPOP #($key) $end [COUNT $count]
                        LMPOP $int $key $end
                        2* LMOVE $key $key $end $end
                        RPOPLPUSH $key $key
                        LLEN $key
                        2* LINDEX $key $index
                        2* LRANGE $key $index $index
                        3* LPOS $key $element [RANK $index] [COUNT $count] [MAXLEN $int]
                        3* LSET $key ({-6..6}|{-40..40}|2147483647) $element
                        4* LINSERT $key (BEFORE|AFTER) $element $element
                        2* LREM $key $index $element
                        LTRIM $key ({0..2} {-3..-1}|{0..2} {-3..-1}|$index $index)
                        ! MULTI ; (BLPOP|BRPOP) $key... $timeout ; EXEC
                        ! MULTI ; BLMPOP $timeout #($key) $end [COUNT $count] ; EXEC
                        ! MULTI ; (BLMOVE $key $key $end $end|BRPOPLPUSH $key $key) $timeout ; EXEC
                        ! COPY $key $key REPLACE
                        """)
                .since(
                        "8.12",
                        newer ->
                                newer.addAll(
                                        """
                                        5* LMOVEM $key $key $end $end [$howMany]
                                        2* ! MULTI ; BLMOVEM $key $key $end $end $timeout [$howMany] [|||junk] ; EXEC
                                        PEXPIREAT $key 9000000000000
                                        """))
                .define("howMany", "(COUNT|EXACTLY) ({1..6}|{1..6}|$int) (OBO|BULK)")
                .define("element", "$value|$value|v{0..3}|{0..3}|$large")
                .define("large", random -> "b".repeat(random.nextInt(20) == 0 ? 9_000 : 300))
                .define("end", "LEFT|RIGHT|LEFT|RIGHT|left|UP")
                .define("count", "{0..3}|{0..3}|{0..3}|{0..3}|$int")
                .define(
                        "timeout",
                        "0|1|0.5|0|1|0.5|1e-9|-1|-0.0001|x|''|inf|1e300|9223372036854775")
                .alsoWith("list-max-listpack-size 3")
                .alsoWith("list-max-listpack-size -1");
    }
}
