package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.TestServer;
import dev.aerie.redis.testkit.differential.RedisPeer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Moves streams with idempotent IDs and NACKed entries between Aerie and Redis. */
@Tag("peers")
class StreamPayloadDifferentialTest {
    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void restoredStreamBehavesLikeItsSource(boolean isFromAerie, boolean hasNackedEntries)
            throws IOException {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        try (var server = TestServer.start(Clock.SYSTEM);
                var peer = new RedisPeer(List.of());
                var source = new Client(isFromAerie ? server.port() : peer.port());
                var target = new Client(isFromAerie ? peer.port() : server.port())) {
            source.run(
                    "XGROUP CREATE s g 0 MKSTREAM", "XCFGSET s IDMP-DURATION 900 IDMP-MAXSIZE 40");
            var ids = new ArrayList<String>();
            for (int i = 0; i < 150; i++) {
                ids.add(source.call(formatXadd(i)).text());
            }
            source.run(formatXadd(149), "XREADGROUP GROUP g c STREAMS s >");
            for (int i = 0; hasNackedEntries && i < 100; i++) {
                source.run("XNACK s g FAIL IDS 1 " + ids.get(i * 7 % ids.size()));
            }

            target.send("RESTORE s 0", source.call("DUMP s").bytes()).expectOk();

            for (String field :
                    List.of(
                            "entries",
                            "groups",
                            "idmp-duration",
                            "idmp-maxsize",
                            "iids-tracked",
                            "iids-added",
                            "iids-duplicates")) {
                assertThat(getInfoField(target, field))
                        .as(field)
                        .isEqualTo(getInfoField(source, field));
            }
            for (int i = 100; i < 150; i++) {
                target.send(formatXadd(i)).expect(ids.get(i));
            }
            assertThat(claimIds(target)).hasSameSizeAs(ids).isEqualTo(claimIds(source));
        }
    }

    private static String formatXadd(int number) {
        String option = number % 2 == 0 ? "IDMP p i" + number : "IDMPAUTO q";
        return "XADD s " + option + " * n " + number + " text x" + "y".repeat(2 * number);
    }

    private static Frame getInfoField(Client server, String field) {
        return server.call("XINFO STREAM s FULL COUNT 0").field(field);
    }

    private static List<Frame> claimIds(Client server) {
        return server
                .call("XREADGROUP GROUP g d CLAIM 0 STREAMS s >")
                .item(0)
                .item(1)
                .items()
                .stream()
                .map(entry -> entry.item(0))
                .toList();
    }
}
