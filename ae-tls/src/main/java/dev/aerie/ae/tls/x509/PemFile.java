package dev.aerie.ae.tls.x509;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The labelled blocks of a PEM file. Text around them, and the kind of line end, do not matter. */
public final class PemFile {
    private static final int MAX_BYTES = 4 << 20;

    /** The names that OpenSSL looks for in a directory. Other files there are not trusted. */
    private static final Pattern HASHED_NAME = Pattern.compile("[0-9a-f]{8}\\.\\d+");

    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----$");

    /** One block, with headers such as {@code DEK-Info}. */
    static final class Block {
        private final String label;
        private final Map<String, String> headers = new HashMap<>();
        private final StringBuilder base64 = new StringBuilder();

        private Block(String label) {
            this.label = label;
        }

        String label() {
            return label;
        }

        @Nullable String header(String name) {
            return headers.get(name);
        }

        byte[] content() throws IOException {
            try {
                return Base64.getDecoder().decode(base64.toString());
            } catch (IllegalArgumentException _) {
                throw new IOException("its " + label + " is not valid Base64");
            }
        }
    }

    private PemFile() {}

    static List<Block> readBlocks(Path file) throws IOException {
        List<Block> blocks = new ArrayList<>();
        Block open = null;
        for (String line : readText(file).lines().map(String::strip).toList()) {
            if (open == null) {
                Matcher begin = BEGIN.matcher(line);
                open = begin.find() ? new Block(begin.group(1)) : null;
            } else if (line.startsWith("-----END ")) {
                blocks.add(open);
                open = null;
            } else if (line.contains(":")) {
                String[] header = line.split(":", 2);
                open.headers.put(header[0], header[1].strip());
            } else {
                open.base64.append(line);
            }
        }
        if (open != null) {
            throw new IOException("its " + open.label + " has no END line");
        }
        return blocks;
    }

    /** At least one. */
    public static List<X509Certificate> readCertificates(Path file)
            throws IOException, CertificateException {
        var factory = CertificateFactory.getInstance("X.509");
        List<X509Certificate> certificates = new ArrayList<>();
        for (Block block : readBlocks(file)) {
            if (block.label.equals("CERTIFICATE")) {
                certificates.add(
                        (X509Certificate)
                                factory.generateCertificate(
                                        new ByteArrayInputStream(block.content())));
            }
        }
        if (certificates.isEmpty()) {
            throw new CertificateException("it holds no certificate in PEM form");
        }
        return certificates;
    }

    /** Returns the certificates in {@code directory}, as {@code openssl rehash} has named them. */
    public static List<X509Certificate> readCertificateDirectory(Path directory)
            throws IOException, CertificateException {
        List<X509Certificate> certificates = new ArrayList<>();
        try (var files =
                Files.newDirectoryStream(
                        directory,
                        file ->
                                HASHED_NAME.matcher(String.valueOf(file.getFileName())).matches()
                                        && Files.exists(file))) {
            for (Path file : files) {
                certificates.addAll(readCertificates(file));
            }
        }
        if (certificates.isEmpty()) {
            throw new CertificateException(
                    "it holds no certificate under a hashed name; run 'openssl rehash' on it");
        }
        return certificates;
    }

    private static String readText(Path file) throws IOException {
        try (InputStream input = Files.newInputStream(file)) {
            String text = new String(input.readNBytes(MAX_BYTES + 1), ISO_8859_1);
            if (text.length() > MAX_BYTES) {
                throw new IOException("it is larger than " + (MAX_BYTES >> 20) + " MB");
            }
            if (text.indexOf('\0') >= 0) {
                throw new IOException("it is binary or UTF-16, and must be PEM text");
            }
            return text;
        }
    }
}
