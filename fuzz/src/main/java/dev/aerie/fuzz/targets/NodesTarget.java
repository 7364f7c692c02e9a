package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.state.NodeFormatter;
import dev.aerie.redis.cluster.state.NodesFile;
import java.io.IOException;
import java.util.List;

/** A nodes.conf that is accepted can be saved, and read again. */
final class NodesTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("nodes");
    }

    @Override
    public boolean run(byte[] input) {
        String text = Bytes.of(input).toString();
        String saved;
        try {
            saved = parseAndFormat(text, input.length % 2 == 0);
        } catch (NodesFile.CorruptFileException _) {
            return false;
        }
        checkEqual(saved, parseAndFormat(saved, false), "nodes.conf changes in a round trip");
        return true;
    }

    static String parseAndFormat(String text, boolean tls) {
        return new NodeFormatter(NodesFile.parse(text, tls), time -> time).formatFile();
    }
}
