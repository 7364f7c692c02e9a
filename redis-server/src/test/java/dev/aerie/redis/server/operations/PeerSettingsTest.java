package dev.aerie.redis.server.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Settings of Redis 8.12 and Valkey 9.2 that are inert, unsupported, or only shown. */
class PeerSettingsTest extends ServerTest {
    @ParameterizedTest
    @CsvSource({
        "repl-rdb-channel, no",
        "repl-compression, zstd",
        "repl-compression, 22",
        "repl-diskless-load, flushdb",
        "forkless-policy, prefer-forkless"
    })
    void anInertSettingKeepsItsValue(String name, String value) {
        client.run("CONFIG SET " + name + " " + value)
                .send("CONFIG GET " + name)
                .expectMap(name, value);
    }

    @Test
    void aHiddenSettingMatchesNoPattern() {
        client.send("CONFIG GET repl-rdb-chan*").expectMap();
    }

    @ParameterizedTest
    @CsvSource({
        "import-mode, yes, import mode",
        "maxclients-reserved, 10, reserved connections",
        "maxmemory-scripts, 1mb, script cache"
    })
    void aMissingProtectionIsRejectedWithItsName(String name, String value, String feature) {
        assertThat(client.call("CONFIG SET " + name + " " + value).text())
                .contains("this server has no", feature);
    }

    @Test
    void infoShowsTheAvailabilityZoneOnceItIsSet() {
        assertThat(client.call("INFO server").text()).doesNotContain("availability_zone");
        client.run("CONFIG SET availability-zone west-1");
        assertThat(server.getInfoField("availability_zone")).isEqualTo("west-1");
    }
}
