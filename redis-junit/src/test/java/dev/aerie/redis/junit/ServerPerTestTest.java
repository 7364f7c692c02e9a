package dev.aerie.redis.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.aerie.redis.server.AerieServer;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class ServerPerTestTest {
    private static AerieServer earlier;

    @RegisterExtension
    final AerieExtension aerie =
            new AerieExtension(AerieServer.builder().manualClock(Instant.EPOCH));

    @RepeatedTest(2)
    void anInstanceFieldGivesEachTestANewServer(AerieServer server) {
        assertThat(server).isSameAs(aerie.server());
        assertThat(server.now()).isEqualTo(Instant.EPOCH);
        server.advanceClock(Duration.ofDays(1));
        if (earlier != null) {
            assertThatIllegalStateException().isThrownBy(() -> earlier.invoke("PING"));
        }
        earlier = server;
    }
}
