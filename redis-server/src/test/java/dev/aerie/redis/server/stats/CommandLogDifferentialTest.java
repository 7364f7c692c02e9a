package dev.aerie.redis.server.stats;

import dev.aerie.redis.testkit.differential.DifferentialTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.Workload;

class CommandLogDifferentialTest extends DifferentialTest {
    @Override
    protected String getPeerProgram() {
        return RedisPeer.VALKEY;
    }

    @Override
    protected Workload workload() {
        return Workload.of(
                        """
                        ! SET $key $value
                        ! MGET $key...
                        ! COMMANDLOG RESET $type ; MSET ($key $long)... ; MGET $key... ; COMMANDLOG LEN $=type
                        ! COMMANDLOG GET (-2|x|0|1) (other|'')
                        ! COMMANDLOG GET 0 $type
                        ! COMMANDLOG (LEN|RESET) other
                        """)
                .define("type", "large-request|LARGE-REPLY")
                .alsoWith("commandlog-request-larger-than 200", "commandlog-reply-larger-than 100");
    }
}
