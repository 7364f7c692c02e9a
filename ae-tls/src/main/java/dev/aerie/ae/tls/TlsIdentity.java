package dev.aerie.ae.tls;

import dev.aerie.ae.tls.x509.PemFile;
import dev.aerie.ae.tls.x509.PrivateKeys;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;

/** A certificate chain, leaf first, and the private key of its leaf. */
public record TlsIdentity(List<X509Certificate> chain, PrivateKey key) {
    public TlsIdentity {
        if (chain.isEmpty()) {
            throw new IllegalArgumentException("chain must not be empty");
        }
        chain = List.copyOf(chain);
    }

    /** Reads an unencrypted key. See {@link #read(Path, Path, String)}. */
    public static TlsIdentity read(Path chainFile, Path keyFile) throws IOException {
        return read(chainFile, keyFile, "");
    }

    /**
     * Reads PEM files, which may be the same one. The key may be in PKCS#8, PKCS#1 or SEC 1 format.
     *
     * @throws IOException if a file is unreadable or invalid, or the key does not match the leaf
     */
    public static TlsIdentity read(Path chainFile, Path keyFile, String password)
            throws IOException {
        List<X509Certificate> chain = readCertificates(chainFile);
        try {
            return new TlsIdentity(
                    chain, PrivateKeys.read(keyFile, password, chain.getFirst().getPublicKey()));
        } catch (IOException | GeneralSecurityException e) {
            throw createReadError(keyFile, e);
        }
    }

    static List<X509Certificate> readCertificates(Path file) throws IOException {
        try {
            return PemFile.readCertificates(file);
        } catch (IOException | GeneralSecurityException e) {
            throw createReadError(file, e);
        }
    }

    private static IOException createReadError(Path file, Exception cause) {
        return cause instanceof FileSystemException named
                ? named
                : new IOException(file + ": " + cause.getMessage(), cause);
    }

    /** Omits the private key. */
    @Override
    public String toString() {
        return "TlsIdentity[" + chain.getFirst().getSubjectX500Principal() + "]";
    }
}
