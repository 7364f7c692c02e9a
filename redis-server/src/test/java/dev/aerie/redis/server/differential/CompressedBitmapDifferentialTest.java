package dev.aerie.redis.server.differential;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.Workload;

/** Runs the bitmap commands on a mix of strings and compressed bitmaps. */
class CompressedBitmapDifferentialTest extends DataCommandDifferentialTest {
    @Override
    protected Workload workload() {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        return BitmapDifferentialTest.createWorkload()
                .addAll(
                        """
                        ! CONFIG SET bitmap-default-roaring (yes|yes|no)
                        (TYPE|STRLEN) $key
                        COPY $key $key REPLACE
                        ! (BITCONVERT|BITROAROP OR $key) $key
                        """);
    }
}
