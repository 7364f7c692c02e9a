package dev.aerie.redis.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A certificate authority and its certificates, which openssl generates in a directory. */
final class Certificates {
    private static final String EC = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";
    private static final String SIGNED =
            " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
    private static final char[] PASSWORD = "secret".toCharArray();

    private final Path directory;

    /**
     * Makes {@code ca}, which signs {@code ec}, {@code rsa} and {@code client} but not {@code
     * untrusted}.
     */
    Certificates(Path directory) throws IOException {
        this.directory = directory;

        issue("ca", EC);
        issue("ec", EC + SIGNED);
        issue("rsa", "-newkey rsa:2048" + SIGNED);
        issue("client", EC + SIGNED);
        issue("untrusted", EC + " -subj /CN=ca"); // so that a client takes it for the one asked for
    }

    /**
     * Issues a certificate from {@code ca} with {@code subject} and, unless empty, these
     * alternative names.
     */
    void issueNamed(String name, String subject, String alternativeNames) throws IOException {
        issue(
                name,
                EC
                        + SIGNED
                        + " -utf8 -subj "
                        + subject
                        + (alternativeNames.isEmpty()
                                ? ""
                                : " -addext subjectAltName=" + alternativeNames));
    }

    private void issue(String name, String options) throws IOException {
        openssl(
                "req -x509 -noenc -days 2 -subj /CN=%s -keyout %s.key -out %s.crt %s"
                        .formatted(name, name, name, options));
        openssl(
                "pkcs12 -export -iter 1 -passout pass:secret -in %s.crt -inkey %s.key -out %s.p12"
                        .formatted(name, name, name));
    }

    void openssl(String arguments) throws IOException {
        Process process =
                new ProcessBuilder(("openssl " + arguments).split(" ", -1))
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .start();
        String output = process.inputReader().readAllAsString();
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }

    /** The settings of a server with TLS, which the given ones override. */
    String[] settings(String... overrides) {
        return Stream.concat(
                        Stream.of(
                                "dir " + directory,
                                "tls-port auto",
                                "tls-cert-file ec.crt",
                                "tls-key-file ec.key",
                                "tls-ca-cert-file ca.crt"),
                        Stream.of(overrides))
                .toArray(String[]::new);
    }

    /** For a client that trusts the authority and shows this certificate or, if empty, none. */
    SSLContext context(String name) throws IOException, GeneralSecurityException {
        var trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        trusted.setCertificateEntry("ca", load("ca").getCertificate("1"));
        var authorities = TrustManagerFactory.getInstance("PKIX");
        authorities.init(trusted);
        var keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(name.isEmpty() ? trusted : load(name), PASSWORD);
        var context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), authorities.getTrustManagers(), null);
        return context;
    }

    private KeyStore load(String name) throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(directory.resolve(name + ".p12").toFile(), PASSWORD);
    }
}
