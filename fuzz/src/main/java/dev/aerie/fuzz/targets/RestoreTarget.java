package dev.aerie.fuzz.targets;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Target;
import java.io.IOException;
import java.util.List;

/** A RESTORE payload, with the footer of Redis and with that of Valkey. */
final class RestoreTarget implements Target {
    private final List<InMemoryServer> servers =
            List.of(new InMemoryServer(""), new InMemoryServer(Samples.SMALL_LIMITS));

    RestoreTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() throws IOException {
        return Samples.values();
    }

    @Override
    public boolean run(byte[] input) {
        boolean accepted = false;
        for (InMemoryServer server : servers) {
            if (server.accepts("RESTORE", "k", 0, Payloads.appendFooter(input, Payloads.REDIS))
                    || server.accepts(
                            "RESTORE", "k", 0, Payloads.appendFooter(input, Payloads.VALKEY))) {
                accepted = true;
                DatasetExerciser.exercise(server);
            }
            DatasetExerciser.checkForLeaks(server);
        }
        return accepted;
    }
}
