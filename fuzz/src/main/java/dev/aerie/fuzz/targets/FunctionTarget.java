package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;
import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A library's source for FUNCTION LOAD, or the content of a payload for FUNCTION RESTORE. */
final class FunctionTarget implements Target {
    private final InMemoryServer server = new InMemoryServer("");

    FunctionTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Inputs.seeds("function"));
        for (byte[] source : List.copyOf(seeds)) {
            server.call("FUNCTION", "LOAD", "REPLACE", source);
            seeds.add(Payloads.stripFooter(server.call("FUNCTION", "DUMP").asBytes()));
        }
        return seeds;
    }

    @Override
    public boolean runsPrograms() {
        return true;
    }

    @Override
    public boolean run(byte[] input) {
        server.call("FUNCTION", "FLUSH");
        boolean accepted =
                server.accepts("FUNCTION", "LOAD", input)
                        || server.accepts(
                                "FUNCTION",
                                "RESTORE",
                                Payloads.appendFooter(input, Payloads.REDIS));
        Result libraries = server.call("FUNCTION", "LIST", "WITHCODE");
        check(accepted || libraries.asList().isEmpty(), "A rejected load has left a library");
        server.call("FUNCTION", "RESTORE", server.call("FUNCTION", "DUMP").asBytes(), "REPLACE");
        checkEqual(
                libraries,
                server.call("FUNCTION", "LIST", "WITHCODE"),
                "A dump changes the libraries");
        server.runUntilIdle();
        return accepted;
    }
}
