package dev.aerie.fuzz.targets;

import dev.aerie.ae.tls.x509.PemFile;
import dev.aerie.ae.tls.x509.PrivateKeys;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;

/** A file with a private key or with certificates. */
public final class PemTarget implements Target {
    private final Path file = Files.createTempFile("key", ".pem");
    private final KeyPair pair;

    public PemTarget() throws IOException {
        try {
            pair = KeyPairGenerator.getInstance("EC").generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        String key = Base64.getMimeEncoder().encodeToString(pair.getPrivate().getEncoded());
        return Inputs.seeds("pem").stream()
                .map(seed -> Inputs.bytes(Inputs.text(seed).replace("<key>", key)))
                .toList();
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        Files.write(file, input);
        try {
            if (Inputs.text(input).contains("CERTIFICATE")) {
                var _ = PemFile.readCertificates(file);
            }
            var _ = PrivateKeys.read(file, "secret", pair.getPublic());
            return true;
        } catch (IOException | GeneralSecurityException _) {
            return false;
        }
    }
}
