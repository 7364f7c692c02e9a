package org.example.proxy;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class RuntimeImageTest {
    private static final String MODULES =
            "org.example.proxy,dev.aerie.ae.uring,dev.aerie.ae.epoll,dev.aerie.ae.select,dev.aerie.ae.nio";

    @Test
    @Timeout(120)
    void jlinkBuildsAnImageThatTerminatesTls(@TempDir Path directory) throws Exception {
        createCertificate(directory);
        Path image = directory.resolve("image");
        Process jlink =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "jlink").toString(),
                                "--module-path",
                                System.getProperty("jdk.module.path"),
                                "--add-modules",
                                MODULES,
                                "--output",
                                image.toString())
                        .redirectErrorStream(true)
                        .start();
        String output = jlink.inputReader().readAllAsString();
        assertEquals(0, jlink.waitFor(), output);

        try (var upstream = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            Process proxy =
                    new ProcessBuilder(
                                    image.resolve("bin/java").toString(),
                                    "--enable-native-access=dev.aerie.ae.posix",
                                    "--module",
                                    "org.example.proxy/org.example.proxy.TcpProxy",
                                    "0",
                                    "127.0.0.1",
                                    "" + upstream.getLocalPort(),
                                    "proxy.crt",
                                    "proxy.key")
                            .directory(directory.toFile())
                            .redirectErrorStream(true)
                            .start();
            try {
                String banner = proxy.inputReader().readLine();
                var matcher = Pattern.compile("Proxying port (\\d+), with \\w+").matcher(banner);
                assertTrue(matcher.matches(), banner);
                try (var client = connectWithTls(directory, Integer.parseInt(matcher.group(1)));
                        var accepted = upstream.accept()) {
                    client.getOutputStream().write('x');
                    client.shutdownOutput();
                    assertArrayEquals(new byte[] {'x'}, accepted.getInputStream().readAllBytes());
                    accepted.getOutputStream().write('y');
                    accepted.shutdownOutput();
                    assertArrayEquals(new byte[] {'y'}, client.getInputStream().readAllBytes());
                }
            } finally {
                proxy.destroyForcibly().waitFor();
            }
        }
    }

    private static void createCertificate(Path directory) throws Exception {
        String command =
                "openssl req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=proxy -keyout proxy.key -out proxy.crt";
        assertEquals(
                0,
                new ProcessBuilder(command.split(" "))
                        .directory(directory.toFile())
                        .start()
                        .waitFor());
    }

    private static SSLSocket connectWithTls(Path directory, int port) throws Exception {
        var trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        try (var certificate = Files.newInputStream(directory.resolve("proxy.crt"))) {
            trusted.setCertificateEntry(
                    "proxy",
                    CertificateFactory.getInstance("X.509").generateCertificate(certificate));
        }
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        var context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        var socket = (SSLSocket) context.getSocketFactory().createSocket("127.0.0.1", port);
        socket.startHandshake();
        return socket;
    }
}
