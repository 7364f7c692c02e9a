package dev.aerie.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX) // where all of 127/8 is local
class SourceAddressTest {
    @Test
    void theBusConnectsFromTheSourceAddress(@TempDir Path directory) throws IOException {
        try (var bus = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
                var node =
                        TestServer.start(
                                Clock.SYSTEM,
                                "dir " + directory,
                                "cluster-enabled yes",
                                "cluster-port auto",
                                "bind-source-addr 127.0.0.2")) {
            bus.setSoTimeout((int) Connection.TIMEOUT.toMillis());
            node.connect().run("CLUSTER MEET 127.0.0.1 %d %<d".formatted(bus.getLocalPort()));
            try (Socket link = bus.accept()) {
                assertThat(link.getInetAddress().getHostAddress()).isEqualTo("127.0.0.2");
            }
        }
    }
}
