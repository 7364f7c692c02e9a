package dev.aerie.redis.server.differential;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class BlessDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        3* SET $key $value [EX 5000]
                        APPEND $key $long
                        RPUSH $key $value...
                        LPOP $key
                        SADD $key $value...
                        HSET $key ($value $value)...
                        ZADD $key (1 $value)...
                        SUNIONSTORE $key $key
                        DEL $key
                        RENAME $key $key
                        COPY $key $key [DB {0..2}] [REPLACE]
                        MOVE $key {0..2}
                        ! SELECT {0..2}
                        """)
                .since(
                        "8.12",
                        workload ->
                                workload.addAll(
                                        """
                                        3* BLESS SET $key NO-EVICT
                                        BLESS CLEAR $key NO-EVICT
                                        2* BLESS GET $key
                                        ! BLESS SCAN 0 NO-EVICT [COUNT 10000] => scan
                                        BLESS SCAN (x NO-EVICT|0 other|0 NO-EVICT COUNT (0|-1|x)|0 NO-EVICT MATCH *) => kind
                                        ! INFO keysizes
                                        """));
    }
}
