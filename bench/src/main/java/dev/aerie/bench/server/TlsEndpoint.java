package dev.aerie.bench.server;

import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.client.TlsChannel;
import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.common.Subprocesses;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.channels.ByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;

/** A server's TLS port, with a generated self-signed certificate that only this process trusts. */
final class TlsEndpoint {
    private final InetSocketAddress address;
    private final Path certificate;
    private final Path privateKey;
    private final SSLContext context;

    TlsEndpoint(InetSocketAddress address, Path directory) throws IOException {
        this.address = address;
        certificate = directory.resolve("server.crt");
        privateKey = directory.resolve("server.key");
        Subprocesses.runForOutput(
                "openssl",
                "ecparam",
                "-genkey",
                "-noout",
                "-name",
                "prime256v1",
                "-out",
                privateKey.toString());
        Subprocesses.runForOutput(
                "openssl",
                "req",
                "-x509",
                "-subj",
                "/CN=localhost",
                "-key",
                privateKey.toString(),
                "-out",
                certificate.toString());
        context = createClientContext(certificate);
    }

    List<String> getServerFlags() {
        return List.of(
                "--tls-port", Integer.toString(address.getPort()),
                "--tls-cert-file", certificate.toString(),
                "--tls-key-file", privateKey.toString(),
                "--tls-auth-clients", "no");
    }

    ByteChannel openChannel() throws IOException {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(true);
        // Fix the cipher suite, since the servers' preferences differ.
        engine.setEnabledCipherSuites(new String[] {"TLS_AES_128_GCM_SHA256"});
        return new TlsChannel(PollingConnection.openChannel(address), engine);
    }

    private static SSLContext createClientContext(Path certificate) throws IOException {
        try (InputStream pem = Files.newInputStream(certificate)) {
            var trustStore = KeyStore.getInstance(KeyStore.getDefaultType());
            trustStore.load(null, null);
            trustStore.setCertificateEntry(
                    "server", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            var trustManagerFactory =
                    TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trustManagerFactory.init(trustStore);
            var context = SSLContext.getInstance("TLSv1.3");
            context.init(null, trustManagerFactory.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new BenchException(
                    "cannot load the certificate " + certificate + ": " + e.getMessage(), e);
        }
    }
}
