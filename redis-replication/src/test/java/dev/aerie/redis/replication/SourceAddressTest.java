package dev.aerie.redis.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceAddressTest extends ReplicatedTest {
    @ParameterizedTest
    @CsvSource({"127.0.0.2, 127.0.0.2", "::1, 127.0.0.1"})
    @EnabledOnOs(OS.LINUX) // where all of 127/8 is local
    void aReplicaConnectsFromItsSourceAddressIfItCan(String source, String seen)
            throws IOException {
        client.run("CONFIG SET protected-mode no");
        startReplicaOf(primary, "bind-source-addr " + source);
        assertThat(primary.getInfoField("slave0")).startsWith("ip=" + seen + ",");
    }

    @Test
    void aNameIsNoAddress() {
        client.send("CONFIG SET bind-source-addr localhost")
                .expectError(
                        "ERR CONFIG SET failed (possibly related to argument 'bind-source-addr') - argument must be an IP address");
    }
}
