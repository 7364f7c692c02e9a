package dev.aerie.redis.cli;

import dev.aerie.ae.tls.TlsIdentity;
import dev.aerie.ae.tls.x509.KeyStores;
import dev.aerie.ae.tls.x509.PemFile;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Starts TLS on a socket, with the certificates that the options name. */
final class TlsConnector {
    /** For {@code --insecure}. */
    private static final class UnverifiedTrust implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }

    private TlsConnector() {}

    static Socket startTls(Socket socket, String host, Options options) throws IOException {
        String name = Objects.requireNonNullElse(options.serverName, host);
        var secure =
                (SSLSocket)
                        createContext(options)
                                .getSocketFactory()
                                .createSocket(socket, name, socket.getPort(), true);
        SSLParameters parameters = secure.getSSLParameters();
        if (options.verifiesCertificate && options.verifiesName) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        }
        if (options.serverName != null) { // by itself the JDK omits a name without a dot
            parameters.setServerNames(List.of(new SNIHostName(name)));
        }
        secure.setSSLParameters(parameters);
        secure.setSoTimeout(options.connectTimeoutMillis);
        secure.startHandshake();
        secure.setSoTimeout(0);
        return secure;
    }

    private static SSLContext createContext(Options options) throws IOException {
        try {
            KeyManager[] keys = {};
            if (options.certificateFile != null) {
                var identity =
                        TlsIdentity.read(
                                options.certificateFile,
                                Objects.requireNonNullElse(
                                        options.keyFile, options.certificateFile));
                keys = KeyStores.createKeyManagers(identity.chain(), identity.key());
            }
            var context = SSLContext.getInstance("TLS");
            context.init(keys, createTrustManagers(options), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** Returns null for the JDK's own authorities. */
    private static TrustManager @Nullable [] createTrustManagers(Options options)
            throws IOException, GeneralSecurityException {
        if (!options.verifiesCertificate) {
            return new TrustManager[] {new UnverifiedTrust()};
        }
        if (options.authoritiesFile == null && options.authoritiesDirectory == null) {
            return null;
        }
        List<X509Certificate> authorities = new ArrayList<>();
        if (options.authoritiesFile != null) {
            authorities.addAll(PemFile.readCertificates(options.authoritiesFile));
        }
        if (options.authoritiesDirectory != null) {
            authorities.addAll(PemFile.readCertificateDirectory(options.authoritiesDirectory));
        }
        return KeyStores.createTrustManagers(authorities);
    }
}
