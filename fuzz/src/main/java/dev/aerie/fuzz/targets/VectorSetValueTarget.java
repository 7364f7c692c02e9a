package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A saved vector set. What is accepted can be searched, changed, saved and emptied. */
final class VectorSetValueTarget implements Target {
    private final InMemoryServer server = new InMemoryServer("");

    VectorSetValueTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() {
        var seeds = new ArrayList<byte[]>();
        for (String quantization : List.of("Q8", "NOQUANT", "BIN")) {
            for (int i = 0; i < 7; i++) {
                server.call(
                        "VADD",
                        "k",
                        "REDUCE",
                        2,
                        "VALUES",
                        3,
                        i - 3,
                        i % 3,
                        1,
                        "e" + i,
                        quantization,
                        "M",
                        4,
                        "SETATTR",
                        "{\"n\":" + i + "}");
            }
            seeds.add(Payloads.stripFooter(server.call("DUMP", "k").asBytes()));
            server.call("DEL", "k");
        }
        return seeds;
    }

    @Override
    public boolean run(byte[] input) {
        boolean isAccepted =
                server.accepts("RESTORE", "k", 0, Payloads.appendFooter(input, Payloads.REDIS))
                        && server.call("TYPE", "k").asText().equals("vectorset");
        if (isAccepted) {
            List<Result> names = server.call("VRANGE", "k", "-", "+").asList();
            checkEqual((long) names.size(), server.call("VCARD", "k").asLong(), "VCARD is wrong");
            for (Result name : names) {
                server.call(
                        "VSIM",
                        "k",
                        "ELE",
                        name.asBytes(),
                        "COUNT",
                        1,
                        "EF",
                        2,
                        "FILTER",
                        ".n > 1",
                        "WITHSCORES");
                server.call("VLINKS", "k", name.asBytes(), "WITHSCORES");
                server.call("RESTORE", "copy", 0, server.call("DUMP", "k").asBytes(), "REPLACE");
                checkEqual(
                        1L,
                        server.call("VREM", "k", name.asBytes()).asLong(),
                        "An element cannot be removed");
            }
        }
        DatasetExerciser.checkForLeaks(server);
        return isAccepted;
    }
}
