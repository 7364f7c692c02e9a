package dev.aerie.redis.server.faults;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Recovery of the crash journal by a real process. */
class JournalRecoveryTest extends ProcessFixtureTest {
    @Test
    void aTransactionLongerThanTheHeapIsReplayed() throws IOException {
        try (var server = start()) {
            server.client
                    .send("EVAL", "for i = 1, 1500000 do redis.call('INCR', 'count') end", 0)
                    .expectNull();
        }
        try (var server = start(List.of("-Xmx24m", "-Xms24m"))) {
            server.client.send("GET count").expect("1500000");
        }
    }
}
