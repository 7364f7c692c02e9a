package dev.aerie.redis.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Ports;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code tls-auth-clients-user} and {@code tls-expected-peer-name}. */
class CertificateNamesTest {
    @TempDir static Path directory;
    private static Certificates certificates;

    @BeforeAll
    static void issueCertificates() throws IOException {
        certificates = new Certificates(directory);
        certificates.issueNamed(
                "alice", "/O=test/CN=alice", "URI:spiffe://test/unknown,URI:spiffe://test/app");
        certificates.issueNamed("lookalike", "/O=x,CN=alice/CN=other", "");
        certificates.issueNamed(
                "node", "/CN=ignored.example.com", "DNS:Node.example.com,DNS:*.dc1.example.com");
    }

    @ParameterizedTest
    @CsvSource({
        "CN, alice, 1, alice",
        "CN, alice, 2, alice",
        "URI, alice, 1, spiffe://test/app",
        "off, alice, 1, default",
        "CN, lookalike, 1, default",
        "CN, '', 1, default",
        "URI, client, 1, default"
    })
    void aCertificateAuthenticatesTheUserThatItNames(
            String field, String certificate, int ioThreads, String expectedUser)
            throws IOException, GeneralSecurityException {
        try (var server =
                startServer(
                        "tls-auth-clients optional",
                        "tls-auth-clients-user " + field,
                        "io-threads " + ioThreads)) {
            server.connect()
                    .run("ACL SETUSER alice on +@all", "ACL SETUSER spiffe://test/app on +@all");

            assertThat(readUserName(server, certificate)).isEqualTo(expectedUser);
        }
    }

    @Test
    void aDisabledUserIsLoggedAndNotAuthenticated() throws IOException, GeneralSecurityException {
        try (var server = startServer("tls-auth-clients-user cn")) {
            Client admin = server.connect().run("ACL SETUSER alice off +@all");

            assertThat(readUserName(server, "alice")).isEqualTo("default");

            Frame denial = admin.call("ACL LOG").item(0);
            assertThat(denial.field("reason").text()).isEqualTo("tls-cert");
            assertThat(denial.field("username").text()).isEqualTo("alice");
            assertThat(server.getInfoField("acl_access_denied_tls_cert")).isEqualTo("1");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "node, other.example.com node.EXAMPLE.com, true", "node, a.dc1.example.com, true",
                "node, .example.com, true",
        "client, client, true", "node, a.b.dc1.example.com, false", "node, dc1.example.com, false",
        "node, ignored.example.com, false", "node, .node.example.com, false", "untrusted, ca, false"
    })
    void anOutgoingConnectionNeedsAnExpectedName(
            String certificate, String expectedNames, boolean isAccepted) {
        try (var target =
                        startServer(
                                "tls-cert-file " + certificate + ".crt",
                                "tls-key-file " + certificate + ".key");
                var source =
                        startServer(
                                "tls-cluster yes",
                                "tls-expected-peer-name '" + expectedNames + "'")) {
            Frame reply =
                    source.connect()
                            .run("SET key value")
                            .call(
                                    "MIGRATE 127.0.0.1 "
                                            + readPort(target, "tls-port")
                                            + " key 0 5000");

            assertThat(reply.isError()).as(reply.text()).isEqualTo(!isAccepted);
        }
    }

    @Test
    void theClusterBusChecksIncomingNamesButTheClientPortDoesNot()
            throws IOException, GeneralSecurityException {
        int busPort = Ports.findFreePort();
        try (var node =
                        startServer(
                                "cluster-enabled yes",
                                "tls-cluster yes",
                                "cluster-port " + busPort,
                                "tls-expected-peer-name node.example.com");
                Socket accepted = connect(busPort, "node");
                Socket rejected = connect(busPort, "alice")) {
            accepted.setSoTimeout(300);

            assertThatThrownBy(() -> rejected.getInputStream().read())
                    .isInstanceOf(IOException.class)
                    .isNotInstanceOf(SocketTimeoutException.class);
            assertThatThrownBy(() -> accepted.getInputStream().read())
                    .isInstanceOf(SocketTimeoutException.class);
            assertThat(readUserName(node, "alice")).isEqualTo("default");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "' ', no usable name",
        "'a\tb', must not contain whitespace",
        "a 10.0.0.1, DNS names only",
        "::1, DNS names only"
    })
    void rejectsAnInvalidExpectedName(String value, String cause) {
        try (var server = TestServer.start(Clock.SYSTEM)) {
            assertThat(server.connect().call("CONFIG SET tls-expected-peer-name", value).text())
                    .contains(cause);
        }
    }

    private static TestServer startServer(String... settings) {
        return TestServer.start(Clock.SYSTEM, certificates.settings(settings));
    }

    private static int readPort(TestServer server, String setting) {
        return Integer.parseInt(server.connect().call("CONFIG GET " + setting).item(1).text());
    }

    private static Socket connect(int port, String certificate)
            throws IOException, GeneralSecurityException {
        Socket socket =
                certificates
                        .context(certificate)
                        .getSocketFactory()
                        .createSocket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(10_000);
        return socket;
    }

    private static String readUserName(TestServer server, String certificate)
            throws IOException, GeneralSecurityException {
        try (Socket socket = connect(readPort(server, "tls-port"), certificate)) {
            socket.getOutputStream().write("ACL WHOAMI\r\nQUIT\r\n".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .toList()
                    .get(1);
        }
    }
}
