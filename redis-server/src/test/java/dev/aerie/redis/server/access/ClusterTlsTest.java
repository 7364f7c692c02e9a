package dev.aerie.redis.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.server.AerieCluster;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterTlsTest {
    @Test
    void theBusReplicationAndMigrateUseTlsAndEachClientIsNotifiedItsOwnKindOfPort(
            @TempDir Path directory) throws Exception {
        var certificates = new Certificates(directory);
        try (var cluster =
                AerieCluster.start(
                        2,
                        1,
                        node ->
                                node.setting("cluster-node-timeout", "15000")
                                        .setting("tls-port", "auto")
                                        .setting("tls-cluster", "yes")
                                        .setting("tls-replication", "yes")
                                        .setting("tls-cert-file", directory + "/ec.crt")
                                        .setting("tls-key-file", directory + "/ec.key")
                                        .setting("tls-ca-cert-file", directory + "/ca.crt"))) {
            AerieServer first = cluster.nodes().get(0);
            AerieServer second = cluster.nodes().get(1);
            try (var plain = new Client(first.port());
                    Socket secure =
                            certificates
                                    .context("client")
                                    .getSocketFactory()
                                    .createSocket("127.0.0.1", getTlsPort(first))) {
                plain.send("GET a").expectError("MOVED 15495 127.0.0.1:" + second.port());
                secure.getOutputStream().write("GET a\r\n".getBytes(UTF_8));
                assertThat(Frame.read(secure.getInputStream()).text())
                        .isEqualTo("MOVED 15495 127.0.0.1:" + getTlsPort(second));

                plain.run("SET b moved");
                second.invoke(
                        "CLUSTER",
                        "SETSLOT",
                        3300,
                        "IMPORTING",
                        first.invoke("CLUSTER", "MYID").asText());
                plain.send("MIGRATE 127.0.0.1 " + getTlsPort(second) + " b 0 20000").expectOk();
                // A replica hides the keys of a slot until its primary owns that.
                second.invoke(
                        "CLUSTER",
                        "SETSLOT",
                        3300,
                        "NODE",
                        second.invoke("CLUSTER", "MYID").asText());
                Polling.waitUntil(
                        "the replica has the key",
                        () -> cluster.nodes().get(3).invoke("DBSIZE").asLong() == 1);
            }
        }
    }

    private static int getTlsPort(AerieServer node) {
        return (int) node.invoke("CONFIG", "GET", "tls-port").asList().get(1).asLong();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void sessionWithoutACertificateCannotBeResumedOnTheBus(String protocol, @TempDir Path directory)
            throws Exception {
        var certificates = new Certificates(directory);
        String[] settings =
                certificates.settings(
                        "cluster-enabled yes",
                        "tls-cluster yes",
                        "tls-auth-clients no",
                        "tls-protocols " + protocol);
        try (var server = TestServer.start(new ManualClock(), settings)) {
            Client admin = server.connect();
            int tlsPort = Integer.parseInt(admin.call("CONFIG GET tls-port").item(1).text());
            int busPort =
                    Integer.parseInt(
                            admin.call("CLUSTER NODES")
                                    .text()
                                    .replaceFirst("(?s).*@(\\d+).*", "$1"));
            SSLContext anonymous = certificates.context("");
            assertThat(readFirstByte(anonymous, tlsPort, "PING\r\n")).isEqualTo('+');

            // An accepted link would stay open, and the read would time out.
            assertThatThrownBy(() -> readFirstByte(anonymous, busPort, ""))
                    .isInstanceOfAny(SSLException.class, SocketException.class);
        }
    }

    /** Returns the reply's first byte. All ports share one entry in the client's session cache. */
    private static int readFirstByte(SSLContext context, int port, String request)
            throws IOException {
        var plain =
                new Socket(InetAddress.getLoopbackAddress(), port) {
                    @Override
                    public int getPort() {
                        return 1;
                    }
                };
        try (Socket socket = context.getSocketFactory().createSocket(plain, "localhost", 1, true)) {
            socket.setSoTimeout(20_000);
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return socket.getInputStream().read();
        }
    }
}
