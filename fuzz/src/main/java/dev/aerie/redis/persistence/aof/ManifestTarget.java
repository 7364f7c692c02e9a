package dev.aerie.redis.persistence.aof;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import java.io.IOException;
import java.util.List;

/** A manifest that is accepted can be extended, written and read again. */
public final class ManifestTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("manifest");
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        Manifest manifest;
        try {
            manifest = Manifest.parse(input);
        } catch (IOException _) {
            return false;
        }
        manifest =
                manifest.withEntry(
                        manifest.createNextEntry(
                                Manifest.INCREMENT, sequence -> "next" + sequence));
        checkEqual(
                manifest,
                Manifest.parse(manifest.format()),
                "The manifest changes in a round trip");
        return true;
    }
}
