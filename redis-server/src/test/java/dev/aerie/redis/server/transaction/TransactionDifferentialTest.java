package dev.aerie.redis.server.transaction;

import dev.aerie.redis.testkit.differential.DifferentialTest;
import dev.aerie.redis.testkit.differential.Workload;

class TransactionDifferentialTest extends DifferentialTest {
    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        4* WATCH $key...
                        UNWATCH
                        4* $command
                        ! EXEC
                        ! DISCARD
                        ! MULTI ; EXEC
                        6* ! MULTI ; $command ; $command ; $command ; (EXEC|EXEC|EXEC|DISCARD|EXEC junk)
                        2* ! MULTI ; $command ; $misplaced ; $command ; EXEC
                        """)
                .define(
                        "command",
                        "GET $key|SET $key $value [NX|XX]|INCR $key|DEL $key|RENAME $key $key|PERSIST $key|MOVE $key {0..2}|SELECT {0..2}|(PING|FLUSHDB|SWAPDB {0..2} {0..2})")
                .define(
                        "misplaced",
                        "MULTI|WATCH $key|UNWATCH|GET|NOTHING x|DISCARD junk|SHUTDOWN|SSUBSCRIBE a|MONITOR|BLPOP nothing 0");
    }
}
