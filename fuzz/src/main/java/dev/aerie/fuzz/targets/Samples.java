package dev.aerie.fuzz.targets;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.redis.protocol.InlineWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Values of every type and encoding, as commands and as the server serializes them. */
final class Samples {
    /** Limits at which a few elements make a value large. */
    static final String SMALL_LIMITS =
            """
            list-max-listpack-size 3
            list-compress-depth 1
            set-max-intset-entries 4
            set-max-listpack-entries 4
            hash-max-listpack-entries 4
            zset-max-listpack-entries 4
            stream-node-max-entries 3
            """;

    private Samples() {}

    /** Runs the commands in a seed, which are separated by line breaks. */
    static void run(InMemoryServer server, byte[] seed) {
        for (List<byte[]> words : commands(seed)) {
            server.tryCall(Inputs.text(words.getFirst()), words.stream().skip(1).toArray());
        }
    }

    /** The commands in a seed as a client or a primary sends them. */
    static byte[] asRequests(byte[] seed) {
        var resp = new StringBuilder();
        for (List<byte[]> words : commands(seed)) {
            resp.append("*" + words.size() + "\r\n");
            words.forEach(
                    word -> resp.append("$" + word.length + "\r\n" + Inputs.text(word) + "\r\n"));
        }
        return Inputs.bytes(resp.toString());
    }

    private static List<List<byte[]>> commands(byte[] seed) {
        return Inputs.text(seed)
                .lines()
                .map(line -> InlineWords.split(Inputs.bytes(line), 0, line.length()))
                .toList();
    }

    /** Each a type and a value, as they follow each other in a payload. */
    static List<byte[]> values() throws IOException {
        List<byte[]> values = new ArrayList<>(Inputs.seeds("old-values"));
        try (var server = new InMemoryServer(SMALL_LIMITS)) {
            for (byte[] commands : Inputs.seeds("values")) {
                server.call("DEL", "k");
                run(server, commands);
                values.add(Payloads.stripFooter(server.call("DUMP", "k").asBytes()));
            }
        }
        return values;
    }

    /** RDB files whose checksum is zero, which turns the check off. */
    static List<byte[]> files() throws IOException {
        List<byte[]> files = new ArrayList<>(Inputs.seeds("rdb"));
        for (byte[] value : values()) {
            String text = Inputs.text(value);
            files.add(
                    Inputs.bytes(
                            "REDIS0012"
                                    + text.charAt(0)
                                    + "\1k"
                                    + text.substring(1)
                                    + "\377"
                                    + "\0".repeat(Long.BYTES)));
        }
        return files;
    }
}
