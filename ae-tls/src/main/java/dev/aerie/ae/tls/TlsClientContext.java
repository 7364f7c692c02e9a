package dev.aerie.ae.tls;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.ae.tls.x509.KeyStores;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * The TLS configuration of clients, for {@code TcpClient.Builder.transport}. It is immutable, and
 * can serve every loop and host. It sends the client's host with SNI, and always verifies that the
 * server's certificate is trusted and is valid for that host name or IP address.
 *
 * {@snippet :
 * TcpClient.to("example.org", 443).transport(TlsClientContext.builder().build()).build();
 * }
 */
public final class TlsClientContext implements Transport.Factory {
    private final SSLContext context;
    private final String[] applicationProtocols;
    private final @Nullable String serverName;
    private final Duration handshakeTimeout;

    private TlsClientContext(Builder builder) throws GeneralSecurityException {
        TlsIdentity identity = builder.identity;
        context = SSLContext.getInstance("TLS");
        context.init(
                identity == null
                        ? new KeyManager[0]
                        : KeyStores.createKeyManagers(identity.chain(), identity.key()),
                builder.authorities == null
                        ? null
                        : KeyStores.createTrustManagers(builder.authorities),
                null);
        applicationProtocols = builder.applicationProtocols;
        serverName = builder.serverName;
        handshakeTimeout = builder.handshakeTimeout;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Transport wrap(EventLoop loop, Transport socket) {
        Optional<InetSocketAddress> target = socket.getConnectTarget();
        String host =
                Optional.ofNullable(serverName)
                        .or(() -> target.map(InetSocketAddress::getHostString))
                        .map(name ->
                                name.replaceFirst(
                                        "\\.$", "")) // SNI and certificates omit the root label
                        .orElseThrow(() ->
                                new IllegalStateException(
                                        "The socket has no connect target, so serverName must be set"));
        SSLEngine engine =
                context.createSSLEngine(host, target.map(InetSocketAddress::getPort).orElse(0));
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        parameters.setApplicationProtocols(applicationProtocols);
        parameters.setServerNames(getSniNames(host));
        engine.setSSLParameters(parameters);
        return new TlsTransport(loop, socket, engine, handshakeTimeout);
    }

    /** By itself the JDK would omit a name without a dot. SNI cannot carry an IP address. */
    private static List<SNIServerName> getSniNames(String host) {
        try {
            var _ = InetAddress.ofLiteral(host);
            return List.of();
        } catch (IllegalArgumentException _) {
            return List.of(new SNIHostName(host.getBytes(StandardCharsets.UTF_8)));
        }
    }

    /** The options of a client's TLS. */
    public static final class Builder {
        private @Nullable List<X509Certificate> authorities;
        private @Nullable TlsIdentity identity;
        private @Nullable String serverName;
        private String[] applicationProtocols = {};
        private Duration handshakeTimeout = TlsTransport.DEFAULT_HANDSHAKE_TIMEOUT;

        private Builder() {}

        /** Trusts only the authorities in the PEM file, instead of the JDK's trust store. */
        public Builder trust(Path authoritiesFile) throws IOException {
            authorities = TlsIdentity.readCertificates(authoritiesFile);
            return this;
        }

        /** Sets the certificate for servers that request one. */
        public Builder identity(TlsIdentity identity) {
            this.identity = identity;
            return this;
        }

        /** Sets the name to request and verify, instead of the host that the client connects to. */
        public Builder serverName(String name) {
            if (name.isBlank()) {
                throw new IllegalArgumentException("serverName must not be blank");
            }
            serverName = name;
            return this;
        }

        /** Sets the ALPN protocols to offer. */
        public Builder applicationProtocols(String... protocols) {
            applicationProtocols = protocols.clone();
            return this;
        }

        /** Limits the time from the TCP connect to the end of the handshake; by default 10 s. */
        public Builder handshakeTimeout(Duration timeout) {
            handshakeTimeout = TlsTransport.checkHandshakeTimeout(timeout);
            return this;
        }

        public TlsClientContext build() {
            try {
                return new TlsClientContext(this);
            } catch (GeneralSecurityException e) {
                throw new IllegalArgumentException(
                        "Invalid TLS configuration: " + e.getMessage(), e);
            }
        }
    }
}
