package dev.aerie.ae.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;

final class HandshakeTest extends TlsFixture {
    private final Recorder server = new Recorder();

    @Test
    void sniSelectsTheCertificateWhateverItsKeyType() throws IOException {
        int port =
                startServer(
                        buildServer()
                                .addIdentity(readIdentity("wildcard"))
                                .addIdentity(readIdentity("rsa"))
                                .build(),
                        server);
        TlsClientContext tls = buildClient().build();

        Map.of(
                        "rsa.example.test",
                        "CN=rsa",
                        "WWW.example.test.",
                        "CN=wildcard",
                        "127.0.0.1",
                        "CN=default")
                .forEach((host, expectedSubject) ->
                        assertThat(
                                        handshake(host, port, tls)
                                                .tls
                                                .getPeerCertificate()
                                                .orElseThrow()
                                                .getSubjectX500Principal())
                                .hasToString(expectedSubject));
    }

    @Test
    void serverSeesTheRequestedNameAndBothSeeTheProtocol() throws IOException {
        int port =
                startServer(buildServer().applicationProtocols("h2", "http/1.1").build(), server);

        Recorder client =
                handshake(
                        "127.0.0.1",
                        port,
                        buildClient()
                                .serverName("default.test")
                                .applicationProtocols("http/1.1", "h2")
                                .build());

        runUntil(() -> server.tls != null);
        assertThat(client.tls.getApplicationProtocol()).contains("h2");
        assertThat(server.tls.getApplicationProtocol()).contains("h2");
        assertThat(server.tls.getServerName()).contains("default.test");
        assertThat(server.tls.getPeerCertificate()).isEmpty();
    }

    @Test
    void clientWithoutACommonProtocolGetsTheAlert() throws IOException {
        int port = startServer(buildServer().applicationProtocols("h2").build(), server);

        assertRejected(
                handshake("127.0.0.1", port, buildClient().applicationProtocols("mqtt").build()),
                "no_application_protocol");
    }

    @Test
    void clientVerifiesTheHostNameAndTheAuthority() throws IOException {
        int port = startServer(buildServer().build(), server);
        int wildcardPort =
                startServer(TlsServerContext.builder(readIdentity("wildcard")).build(), server);
        int untrustedPort =
                startServer(TlsServerContext.builder(readIdentity("untrusted")).build(), server);

        assertRejected(handshake("other.test", port, buildClient().build()), "other.test");
        assertRejected(handshake("127.0.0.1", wildcardPort, buildClient().build()), "127.0.0.1");
        assertRejected(handshake("127.0.0.1", untrustedPort, buildClient().build()), "PKIX");
        assertRejected(handshake("127.0.0.1", port, TlsClientContext.builder().build()), "PKIX");
    }

    @Test
    void serverRequiresAClientCertificate() throws IOException {
        int port =
                startServer(
                        buildServer().requireClientCertificate(directory.resolve("ca.crt")).build(),
                        server);

        Recorder anonymous = handshake("127.0.0.1", port, buildClient().build());
        runUntil(() -> anonymous.isClosed && server.isClosed);
        assertThat(anonymous.closeCause).hasMessageContaining("certificate_required");
        assertThat(server.tls).isNull();

        handshake("127.0.0.1", port, buildClient().identity(readIdentity("rsa")).build());
        runUntil(() -> server.tls != null);
        assertThat(server.tls.getPeerCertificate().orElseThrow().getSubjectX500Principal())
                .hasToString("CN=rsa");
    }

    @Test
    void handshakeTimesOut() throws IOException {
        var silentServer =
                new Recorder() {
                    @Override
                    public void opened(Connection connection) {}
                };
        var client = new Recorder();
        connect(
                "127.0.0.1",
                startServer(Transport.Factory.NONE, silentServer),
                buildClient().handshakeTimeout(Duration.ofSeconds(2)).build(),
                client);
        runUntil(() -> silentServer.input.size() > 0);

        clockNanos.addAndGet(Duration.ofSeconds(2).toNanos());

        runUntil(() -> client.isClosed);
        assertThat(client.closeCause).isInstanceOf(SocketTimeoutException.class);
    }

    @Test
    void plaintextClientFailsTheHandshake() throws IOException {
        connect(
                        "127.0.0.1",
                        startServer(buildServer().build(), server),
                        Transport.Factory.NONE,
                        (_, _, _, length) -> length)
                .write(
                        MemorySegment.ofArray(
                                "GET / HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.US_ASCII)));

        runUntil(() -> server.isClosed);
        assertThat(server.closeCause).isInstanceOf(SSLException.class);
    }

    @Test
    void keyOfAnotherCertificateIsRejectedWithItsFileName() {
        assertThatIOException()
                .isThrownBy(() ->
                        TlsIdentity.read(
                                directory.resolve("default.crt"), directory.resolve("ca.key")))
                .withMessageContaining("ca.key");
    }

    /** Returns the client's recorder once it has opened or failed. */
    private Recorder handshake(String host, int port, TlsClientContext tls) {
        var client = new Recorder();
        connect(host, port, tls, client);
        runUntil(() -> client.tls != null || client.isClosed);
        return client;
    }

    private static void assertRejected(Recorder client, String expectedMessage) {
        assertThat(client.tls).isNull();
        assertThat(client.closeCause)
                .isInstanceOf(SSLHandshakeException.class)
                .hasMessageContaining(expectedMessage);
    }
}
