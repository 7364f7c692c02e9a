package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class ErrorCodesTest extends ServerTest {
    private void failWith(String code) {
        client.send("EVAL", "return redis.error_reply(ARGV[1])", "0", code + " failed")
                .expectErrorStarting(code);
    }

    private List<String> lines() {
        return client.call("INFO errorstats")
                .text()
                .lines()
                .filter(line -> line.startsWith("errorstat_"))
                .toList();
    }

    @Test
    void tooManyCodesTurnTheCountsOffUntilTheyAreReset() {
        for (int i = 0; i < 128; i++) {
            failWith("E" + i);
        }
        failWith("E0");
        assertThat(lines()).hasSize(128).contains("errorstat_E0:count=2");

        failWith("E128");
        failWith("E0");
        assertThat(lines()).containsExactly("errorstat_ERRORSTATS_DISABLED:count=1");
        assertThat(server.getInfoField("total_error_replies")).isEqualTo("131");

        client.run("CONFIG RESETSTAT");
        failWith("E0");
        assertThat(lines()).containsExactly("errorstat_E0:count=1");
    }
}
