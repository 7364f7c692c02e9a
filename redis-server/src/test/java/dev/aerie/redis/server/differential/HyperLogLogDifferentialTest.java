package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class HyperLogLogDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        30* PFADD $key [$element...]
                        40* PFADD $key $many $many $many
                        10* PFCOUNT $key
                        4* PFCOUNT $key...
                        3* PFMERGE $key [$key...]
                        10* GET $key
                        2* PFDEBUG (DECODE|ENCODING|other) $key
                        PFDEBUG (TODENSE|GETREG) k0
                        4* DEL $key
                        ! PFADD corrupt $many ; $corruption ; PFCOUNT corrupt k1 ; PFCOUNT corrupt ; DEL corrupt
                        ! PFADD corrupt $many ; $corruption ; PFMERGE corrupt ; DEL corrupt
                        SET text $value ; (PFADD|PFCOUNT|PFMERGE) text text
                        """)
                .define("element", "e{0..99999999}|e{0..99}|$value")
                .define("many", "e{0..99999999}... {0..999999999999}... $element...")
                .define(
                        "corruption",
                        "APPEND corrupt $value|SETRANGE corrupt {0..20} (x|'\\x00'|'\\x7f'|'\\xff')")
                .wrongTypeCommand("SADD foreign member")
                .alsoWith("hll-sparse-max-bytes 100")
                .alsoWith("hll-sparse-max-bytes 100000");
    }
}
