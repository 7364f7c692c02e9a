package dev.aerie.redis.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.SocketTransport;
import dev.aerie.ae.net.Transport;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.config.ConfigReader;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.ManualClock;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    @TempDir static Path directory;
    private static Certificates certificates;
    private static SSLContext trusted;

    private final ManualClock clock = new ManualClock();

    @BeforeAll
    static void makeCertificates() throws Exception {
        certificates = new Certificates(directory);
        trusted = certificates.context("client");
    }

    private TestServer start(String... settings) {
        return TestServer.start(clock, certificates.settings(settings));
    }

    @Test
    void aReplicaSyncsThroughIt() {
        try (var primary = start("repl-diskless-sync-delay 0");
                var replica = start("tls-replication yes")) {
            var writer = primary.connect().run("SETRANGE before 3000000 x");
            var reader = replica.connect().run("REPLICAOF 127.0.0.1 " + address(primary).getPort());
            replica.awaitInfo("master_link_status", "up");
            writer.run("SETRANGE after 0 " + "x".repeat(1_000_000)).send("WAIT 1 0").expect(1);
            reader.send("STRLEN before").expect(3_000_001).send("STRLEN after").expect(1_000_000);
        }
    }

    private static InetSocketAddress address(TestServer server) {
        String port = server.connect().call("CONFIG GET tls-port").item(1).text();
        return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(port));
    }

    private static SSLSocket connect(TestServer server, SSLContext context) throws IOException {
        var socket = (SSLSocket) context.getSocketFactory().createSocket();
        socket.setSoTimeout((int) Connection.TIMEOUT.toMillis());
        socket.connect(address(server));
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static void exchange(Socket socket, String request, String reply) throws IOException {
        socket.getOutputStream().write(request.getBytes(UTF_8));
        String got = new String(socket.getInputStream().readNBytes(reply.length()), UTF_8);
        if (!got.equals(reply)) {
            throw new IOException("Unexpected reply: " + Client.truncate(got));
        }
    }

    private static SSLSession ping(TestServer server, SSLContext context) throws IOException {
        try (var socket = connect(server, context)) {
            exchange(socket, "PING\r\n", "+PONG\r\n");
            return socket.getSession();
        }
    }

    @ParameterizedTest
    @CsvSource({"TLSv1.3, \"\"", "TLSv1.2, nio"})
    void carriesPipelinesAndLargeValuesToTheLastByte(String protocol, String backend)
            throws IOException {
        try (var server = start("tls-protocols " + protocol, "ae-backend " + backend);
                var socket = connect(server, trusted)) {
            exchange(socket, "PING\r\n".repeat(5_000), "+PONG\r\n".repeat(5_000));
            assertThat(socket.getSession().getProtocol()).isEqualTo(protocol);
            String value =
                    IntStream.range(0, 500_000)
                            .mapToObj(Integer::toString)
                            .collect(Collectors.joining());
            String bulk = "$" + value.length() + "\r\n" + value + "\r\n";
            exchange(socket, "*3\r\n$3\r\nSET\r\n$1\r\na\r\n" + bulk, "+OK\r\n");
            exchange(socket, "GET a\r\n".repeat(4) + "QUIT\r\n", bulk.repeat(4) + "+OK\r\n");
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void newClientCanKillASlowScript() throws IOException {
        try (var server =
                TestServer.start(Clock.SYSTEM, certificates.settings("busy-reply-threshold 1"))) {
            InetSocketAddress address = address(server);
            Client other = server.connect();
            Client caller = server.connect().send("EVAL", "while true do end", 0);
            Polling.waitUntil("the server is busy", () -> other.call("PING").isError());
            try (var socket =
                    trusted.getSocketFactory()
                            .createSocket(address.getAddress(), address.getPort())) {
                socket.setSoTimeout((int) Connection.TIMEOUT.toMillis());
                exchange(socket, "SCRIPT KILL\r\n", "+OK\r\n");
            }
            caller.expectErrorStarting("ERR Script killed");
        }
    }

    @Test
    void clientCertificatesAreRequiredAsConfigured() throws Exception {
        SSLContext anonymous = certificates.context("");
        SSLContext untrustedContext = certificates.context("untrusted");
        try (var server = start()) {
            assertThatThrownBy(() -> ping(server, anonymous)).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> ping(server, untrustedContext))
                    .isInstanceOf(IOException.class);
            ping(server, trusted);
            server.connect().run("CONFIG SET tls-auth-clients optional");
            ping(server, anonymous);
            assertThatThrownBy(() -> ping(server, untrustedContext))
                    .isInstanceOf(IOException.class);
            server.connect().run("CONFIG SET tls-auth-clients no");
            ping(server, untrustedContext);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "rsa, -traditional",
        "ec, -traditional",
        "rsa, -traditional -aes256",
        "ec, -traditional -aes128",
        "ec, -aes256",
        "rsa, -aes128"
    })
    void readsKeysAsOpensslWritesThem(String name, String form) throws IOException {
        certificates.openssl(
                "pkey -in %s.key -out other.key -passout pass:secret %s".formatted(name, form));
        Path key = directory.resolve("other.key");
        Files.writeString(key, "\uFEFF" + Files.readString(key).replace("\n", "\r\n"));
        String certificate = "tls-cert-file " + name + ".crt";
        try (var server =
                start(certificate, "tls-key-file other.key", "tls-key-file-pass secret")) {
            assertThat(ping(server, trusted).getPeerPrincipal().getName()).isEqualTo("CN=" + name);
        }
        if (form.contains("aes")) {
            assertThatThrownBy(() ->
                            start(certificate, "tls-key-file other.key", "tls-key-file-pass wrong"))
                    .hasMessageContaining("the password is wrong");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "tls-key-file client.key, not the certificate's key",
        "tls-key-file rsa.key, not the certificate's key",
        "tls-key-file ec.crt, no private key",
        "tls-cert-file ec.p12, must be PEM",
        "tls-cert-file missing, No such file",
        "tls-ca-cert-file \"\", is needed",
        "tls-ca-cert-dir ., openssl rehash",
        "tls-protocols TLSv1.1, neither",
        "tls-ciphers DEFAULT:@SECLEVEL=3, not supported",
        "tls-ciphers HIGH:!ALL, no cipher suite",
        "tls-ciphersuites TLS_NOTHING, no cipher suite",
        "tls-dh-params-file dh.pem, remove this setting"
    })
    void rejectsUnsupportedSettings(String setting, String cause) {
        assertThatThrownBy(() -> start(setting))
                .hasMessageContaining(setting.substring(0, setting.indexOf(' ')))
                .hasMessageContaining(cause);
    }

    @Test
    void trustsADirectoryOfAuthorities() throws IOException {
        Files.copy(
                directory.resolve("ca.crt"),
                Files.createDirectory(directory.resolve("trusted")).resolve("ca.pem"));
        certificates.openssl("rehash trusted");
        try (var server = start("tls-ca-cert-file ''", "tls-ca-cert-dir trusted")) {
            assertThat(ping(server, trusted).getLocalPrincipal().getName()).isEqualTo("CN=client");
        }
    }

    @Test
    void choosesAmongTheListedSuites() throws IOException {
        try (var server =
                start(
                        "tls-ciphersuites TLS_CHACHA20_POLY1305_SHA256",
                        "tls-prefer-server-ciphers yes")) {
            assertThat(ping(server, trusted).getCipherSuite())
                    .isEqualTo("TLS_CHACHA20_POLY1305_SHA256");
            Client admin =
                    server.connect()
                            .run(
                                    "CONFIG SET tls-protocols TLSv1.2 tls-ciphers ECDHE+AESGCM:!AES256:!MEDIUM");
            assertThat(ping(server, trusted).getCipherSuite())
                    .isEqualTo("TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256");
            admin.run("CONFIG SET tls-ciphers ECDHE-ECDSA-AES256-SHA384:DEFAULT");
            assertThat(ping(server, trusted).getCipherSuite())
                    .isEqualTo("TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA384");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void resumesSessionsOnlyIfAllowed(boolean allowed) throws IOException {
        try (var server =
                start("tls-protocols TLSv1.2", "tls-session-caching " + (allowed ? "yes" : "no"))) {
            assertThat(Arrays.equals(ping(server, trusted).getId(), ping(server, trusted).getId()))
                    .isEqualTo(allowed);
        }
    }

    @Test
    void settingAFileAgainReloadsItAndAFaultChangesNothing() throws IOException {
        Path both = directory.resolve("both.pem");
        Files.writeString(
                both,
                Files.readString(directory.resolve("ec.crt"))
                        + Files.readString(directory.resolve("ec.key")));
        try (var server = start("tls-cert-file both.pem", "tls-key-file both.pem");
                var earlier = connect(server, trusted)) {
            exchange(earlier, "PING\r\n", "+PONG\r\n");
            Files.writeString(
                    both,
                    Files.readString(directory.resolve("rsa.key"))
                            + Files.readString(directory.resolve("rsa.crt")));
            Client admin = server.connect().run("CONFIG SET tls-cert-file both.pem");
            admin.send("CONFIG SET tls-key-file ec.key")
                    .expectErrorStarting("ERR CONFIG SET failed");
            assertThat(ping(server, trusted).getPeerPrincipal().getName()).isEqualTo("CN=rsa");
            exchange(earlier, "PING\r\n", "+PONG\r\n");
        }
    }

    @Test
    void anIdleOrPlaintextClientIsClosedWithoutDelayingOthers() throws IOException {
        try (var server = start();
                var silent = new Connection(address(server).getPort());
                var plain = new Connection(address(server).getPort());
                var open = connect(server, trusted)) {
            plain.write(Bytes.of("SET a 1\r\n"));
            assertThat(plain.readBytes(100).toLatin1()).doesNotContain("OK");
            exchange(open, "EXISTS a\r\n", ":0\r\n");
            clock.advance(Duration.ofSeconds(11));
            exchange(open, "PING\r\n", "+PONG\r\n");
            assertThat(silent.readBytes(100).length())
                    .as("at most alerts, and then the end")
                    .isLessThan(100);
        }
    }

    @ParameterizedTest
    @CsvSource({"ca.crt, +PONG", "untrusted.crt, ''"})
    void anOutgoingConnectionChecksItsPeer(String authority, String expected) throws IOException {
        String lines =
                String.join(
                        "\n",
                        certificates.settings(
                                "port auto",
                                "bind 127.0.0.1",
                                "loglevel warning",
                                "tls-port 0",
                                "tls-replication yes",
                                "tls-cert-file untrusted.crt",
                                "tls-key-file untrusted.key",
                                "tls-client-cert-file client.crt",
                                "tls-client-key-file client.key",
                                "tls-ca-cert-file " + authority));
        var settings =
                new SettingRegistry(
                        new ConfigReader().text(lines.getBytes(UTF_8), "the test").configuration());
        var received = new StringBuilder();
        try (var peer = start()) {
            var tls = new AtomicReference<ServerTls>();
            var server =
                    Server.builder(settings, Log.embedded(settings, Clock.SYSTEM), Clock.SYSTEM)
                            .subsystem(services -> tls.set(services.get(ServerTls.class)))
                            .build();
            int handle = server.getLoop().connect(address(peer));
            Transport link =
                    tls.get()
                            .connect(
                                    new SocketTransport(
                                            server.getLoop(),
                                            handle,
                                            SocketTransport.Owner.NO_LINGER));
            server.getLoop()
                    .createTimeEvent(
                            Connection.TIMEOUT,
                            _ -> {
                                received.append("timed out");
                                server.stop();
                                return null;
                            });
            link.start(
                    new Transport.Listener() {
                        @Override
                        public void onOpen() {
                            link.write(MemorySegment.ofArray("PING\r\n".getBytes(UTF_8)), 0, 6);
                            link.setInterest(EventLoop.READABLE);
                        }

                        @Override
                        public void onFailure(IOException cause) {
                            link.abort();
                            server.stop();
                        }

                        @Override
                        public void onWritable() {}

                        @Override
                        public void onReadable() {
                            var one = new byte[1]; // less than a record holds
                            int count = link.read(MemorySegment.ofArray(one), 0, 1);
                            received.append(new String(one, 0, Math.max(count, 0), UTF_8));
                            if (count == EventLoop.CLOSED || one[0] == '\n') {
                                link.close();
                                server.stop();
                            }
                        }
                    });

            server.run();
        }
        assertThat(received.toString().strip()).isEqualTo(expected);
    }
}
