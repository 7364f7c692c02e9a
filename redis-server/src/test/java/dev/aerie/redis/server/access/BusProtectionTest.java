package dev.aerie.redis.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BusProtectionTest {
    /** Not only loopback, though no machine has the second address, so it is never bound. */
    private static final String PUBLIC_ADDRESSES = "127.0.0.1 -192.0.2.1";

    private static final String MODE = "cluster-bus-port-protected-mode";
    private static final String WARNING = "the cluster bus port is not authenticated";

    @TempDir Path directory;

    private TestServer startNode(String... settings) {
        var common = Stream.of("cluster-enabled yes", "dir " + directory, "logfile log");
        return TestServer.start(
                new ManualClock(),
                Stream.concat(common, Stream.of(settings)).toArray(String[]::new));
    }

    private static String getFailurePrefix(String setting) {
        return "ERR CONFIG SET failed (possibly related to argument '" + setting + "') - can't ";
    }

    @ParameterizedTest
    @ValueSource(strings = {"* -::*", "0.0.0.0", "::", PUBLIC_ADDRESSES})
    void plainBusBeyondLoopbackDoesNotStart(String addresses) {
        assertThatThrownBy(() -> startNode("bind " + addresses, "requirepass secret"))
                .hasMessageContainingAll("tls-cluster yes", MODE + " no", "loopback");
        assertThat(directory.resolve("nodes.conf")).doesNotExist();
    }

    @Test
    void loopbackBusNeedsNoSettingButKeepsBindOnLoopback() {
        try (var server = startNode("bind 127.0.0.1 -::1")) {
            assertThat(directory.resolve("log")).content().doesNotContain(WARNING);
            Client client = server.connect().run("CONFIG SET " + MODE + " no");
            assertThat(directory.resolve("log")).content().contains(WARNING);
            client.send("CONFIG SET " + MODE + " yes").expectOk();
            client.send("CONFIG SET bind", PUBLIC_ADDRESSES)
                    .expectErrorStarting(getFailurePrefix("bind"));
            client.send("CONFIG SET bind", PUBLIC_ADDRESSES, MODE, "no").expectOk();
        }
    }

    @Test
    void disabledModeLogsAWarningAndCannotBeEnabledWithoutTls() {
        try (var server = startNode("bind " + PUBLIC_ADDRESSES, MODE + " no")) {
            assertThat(directory.resolve("log")).content().contains(WARNING);
            // The bus stays on its start-up addresses.
            server.connect()
                    .run("CONFIG SET bind 127.0.0.1")
                    .send("CONFIG SET " + MODE + " yes")
                    .expectErrorStarting(getFailurePrefix(MODE) + "enable");
        }
    }

    @Test
    void tlsCanBeDisabledOnlyWithTheMode() throws IOException {
        String[] settings =
                new Certificates(directory).settings("bind " + PUBLIC_ADDRESSES, "tls-cluster yes");
        try (var server = startNode(settings)) {
            Client client = server.connect();
            client.send("CONFIG SET tls-cluster no")
                    .expectErrorStarting(getFailurePrefix("tls-cluster") + "disable");
            client.send("CONFIG GET tls-cluster").expectMap("tls-cluster", "yes");
            assertThat(directory.resolve("log")).content().doesNotContain(WARNING);
            client.send("CONFIG SET tls-cluster no " + MODE + " no").expectOk();
            assertThat(directory.resolve("log")).content().contains(WARNING);
            client.send("CONFIG SET " + MODE + " yes tls-cluster yes").expectOk();
        }
    }

    @Test
    void standaloneServerIsNotAffected() {
        try (var server = startNode("cluster-enabled no", "bind " + PUBLIC_ADDRESSES)) {
            server.connect().send("CONFIG GET " + MODE).expectMap(MODE, "yes");
        }
    }
}
