package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A string that a client has set, and then uses as a HyperLogLog. */
final class HyperLogLogTarget implements Target {
    private static final int ENCODING_INDEX = 4;
    private static final int HEADER_BYTES = 16;
    private static final int DENSE_BYTES = HEADER_BYTES + 12_288;

    private final InMemoryServer server = new InMemoryServer("hll-sparse-max-bytes 100", "pfdebug");

    HyperLogLogTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Inputs.seeds("hll"));
        for (int i = 0; i < 30; i++) {
            server.call("PFADD", "k", i);
            if (i % 8 == 0) {
                seeds.add(server.call("GET", "k").asBytes().toArray());
            }
        }
        return seeds;
    }

    @Override
    public boolean run(byte[] input) {
        server.call(
                "SET",
                "k",
                input.length > HEADER_BYTES && input[ENCODING_INDEX] == 0 ? dense(input) : input);
        server.call("COPY", "k", "copy", "REPLACE");
        server.tryCall("PFDEBUG", "DECODE", "k");
        Result count = server.tryCall("PFCOUNT", "k", "none");
        boolean merged = server.accepts("PFMERGE", "merged", "k");
        checkEqual(count instanceof Result.Int, merged, "PFCOUNT and PFMERGE disagree");
        if (merged) {
            checkEqual(count, server.call("PFCOUNT", "merged"), "Merging changes the count");
            server.call("PFADD", "merged", "a", "b", "c");
        }
        if (server.accepts("PFADD", "k", "a", "b", "c") && merged) {
            checkEqual(
                    server.call("PFCOUNT", "merged", "none"),
                    server.call("PFCOUNT", "k", "none"),
                    "PFADD gives different counts before and after a merge");
        }
        server.tryCall("PFCOUNT", "copy");
        server.tryCall("PFDEBUG", "TODENSE", "copy");
        DatasetExerciser.checkForLeaks(server);
        return merged;
    }

    /** A dense sketch has one length, to which the input's registers are repeated. */
    private static byte[] dense(byte[] input) {
        byte[] sketch = Arrays.copyOf(input, DENSE_BYTES);
        for (int index = input.length; index < sketch.length; index++) {
            sketch[index] = sketch[index - input.length + HEADER_BYTES];
        }
        return sketch;
    }
}
