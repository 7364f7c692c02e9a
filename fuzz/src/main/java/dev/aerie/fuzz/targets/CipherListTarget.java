package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;
import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.ae.tls.config.CipherList;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import java.io.IOException;
import java.util.List;

/** A list of ciphers chooses some of those that are enabled, each once. */
public final class CipherListTarget implements Target {
    private static final List<String> ENABLED =
            List.of(
                    "TLS_AES_128_GCM_SHA256",
                    "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
                    "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
                    "TLS_DHE_RSA_WITH_AES_128_CBC_SHA");

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("ciphers");
    }

    @Override
    public boolean run(byte[] input) {
        String list = Inputs.text(input);
        try {
            List<String> chosen =
                    list.startsWith("TLS_")
                            ? CipherList.forTls13(list, ENABLED)
                            : CipherList.forTls12(list, ENABLED);
            check(!chosen.isEmpty(), "No suite is chosen");
            checkEqual(
                    chosen.stream().filter(ENABLED::contains).distinct().toList(),
                    chosen,
                    "The suites are wrong");
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }
}
