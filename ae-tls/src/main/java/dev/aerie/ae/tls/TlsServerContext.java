package dev.aerie.ae.tls;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.net.Transport;
import dev.aerie.ae.tls.x509.KeyStores;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/**
 * The TLS configuration of a server, for {@code TcpServer.Builder.transport}. It is immutable, and
 * can serve every loop. Protocol versions and cipher suites are the JDK's defaults.
 *
 * {@snippet :
 * var tls = TlsServerContext.builder(TlsIdentity.read(chainFile, keyFile)).build();
 * TcpServer.on("127.0.0.1", 7443).transport(tls).start(() -> receiver);
 * }
 */
public final class TlsServerContext implements Transport.Factory {
    private final SSLContext context;
    private final SSLParameters parameters = new SSLParameters();
    private final Duration handshakeTimeout;

    private TlsServerContext(Builder builder) throws GeneralSecurityException {
        context = SSLContext.getInstance("TLS");
        context.init(
                new KeyManager[] {new SniKeyManager(builder.identities)},
                KeyStores.createTrustManagers(builder.clientAuthorities),
                null);
        parameters.setApplicationProtocols(builder.applicationProtocols);
        parameters.setUseCipherSuitesOrder(true);
        parameters.setNeedClientAuth(!builder.clientAuthorities.isEmpty());
        handshakeTimeout = builder.handshakeTimeout;
    }

    /**
     * Returns a builder whose {@code defaultIdentity} serves the host names that no other matches.
     */
    public static Builder builder(TlsIdentity defaultIdentity) {
        return new Builder().addIdentity(defaultIdentity);
    }

    @Override
    public Transport wrap(EventLoop loop, Transport socket) {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setSSLParameters(parameters);
        return new TlsTransport(loop, socket, engine, handshakeTimeout);
    }

    /** The options of a server's TLS. */
    public static final class Builder {
        private final List<TlsIdentity> identities = new ArrayList<>();
        private List<X509Certificate> clientAuthorities = List.of();
        private String[] applicationProtocols = {};
        private Duration handshakeTimeout = TlsTransport.DEFAULT_HANDSHAKE_TIMEOUT;

        private Builder() {}

        /**
         * Adds an identity for the clients that request one of its certificate's DNS names with
         * SNI.
         */
        public Builder addIdentity(TlsIdentity identity) {
            identities.add(identity);
            return this;
        }

        /**
         * Sets the ALPN protocols, in order of preference. A client that offers only others is
         * rejected.
         */
        public Builder applicationProtocols(String... protocols) {
            applicationProtocols = protocols.clone();
            return this;
        }

        /** Requires a client certificate that an authority in the PEM file has signed. */
        public Builder requireClientCertificate(Path authoritiesFile) throws IOException {
            clientAuthorities = TlsIdentity.readCertificates(authoritiesFile);
            return this;
        }

        /** Limits the time from the accept to the end of the handshake; by default 10 s. */
        public Builder handshakeTimeout(Duration timeout) {
            handshakeTimeout = TlsTransport.checkHandshakeTimeout(timeout);
            return this;
        }

        public TlsServerContext build() {
            try {
                return new TlsServerContext(this);
            } catch (GeneralSecurityException e) {
                throw new IllegalArgumentException(
                        "Invalid TLS configuration: " + e.getMessage(), e);
            }
        }
    }
}
