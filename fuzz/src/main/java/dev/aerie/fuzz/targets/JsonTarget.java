package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * The parsers of the JSON module: text and BSON, paths, and saved values. What they accept prints
 * as text that reads back the same, and a write that fails changes nothing.
 */
final class JsonTarget implements Target {
    private static final String KEY = "k";

    /** It has an external string, array and object besides the small values. */
    private static final String DOCUMENT =
            """
            {"a":1,"b":{"a":"xy","c":[1,2.5,"s",[],{"a":null}]},"t":true,"s":"%1$s","n":[%2$s0],\
            "o":{"a":"%3$s","b":["%3$s"],"c":"%3$s"}}\
            """
                    .formatted("x".repeat(2100), "7,".repeat(260), "y".repeat(700));

    private static final List<List<String>> WRITES =
            List.of(
                    List.of("JSON.SET", "{\"a\":[0]}"),
                    List.of("JSON.MERGE", "{\"a\":null,\"z\":{}}"),
                    List.of("JSON.NUMINCRBY", "9223372036854775806"),
                    List.of("JSON.STRAPPEND", "\"\\n\""),
                    List.of("JSON.ARRINSERT", "1", "[]"),
                    List.of("JSON.ARRPOP", "0"),
                    List.of("JSON.ARRTRIM", "1", "-2"),
                    List.of("JSON.CLEAR"),
                    List.of("JSON.DEL"));

    private final InMemoryServer server = new InMemoryServer("json-auto-create-deep-paths no");
    private final InMemoryServer creatingServer =
            new InMemoryServer("json-auto-create-deep-paths yes");
    private final String name;
    private final BiPredicate<InMemoryServer, byte[]> parser;

    private JsonTarget(String name, BiPredicate<InMemoryServer, byte[]> parser) throws IOException {
        this.name = name;
        this.parser = parser;
    }

    static Target forText() throws IOException {
        return new JsonTarget(
                "json",
                (server, text) -> {
                    server.tryCall(
                            "JSON.SET",
                            KEY,
                            "$",
                            text,
                            "FPHA",
                            text.length % 4 < 2 ? "FP16" : "BF16");
                    return server.accepts("JSON.SET", KEY, "$", text)
                            || server.accepts("JSON.SET", KEY, "$", text, "FORMAT", "BSON");
                });
    }

    static Target forPaths() throws IOException {
        return new JsonTarget("json-path", JsonTarget::applyPath);
    }

    static Target forSavedValues() throws IOException {
        return new JsonTarget(
                "json-rdb",
                (server, value) ->
                        server.accepts(
                                "RESTORE", KEY, 0, Payloads.appendFooter(value, Payloads.REDIS)));
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds(name);
    }

    @Override
    public boolean runsPrograms() {
        return name.equals("json-path");
    }

    @Override
    public boolean run(byte[] input) {
        InMemoryServer chosen = input.length % 2 == 0 ? server : creatingServer;
        boolean isAccepted = parser.test(chosen, input);
        if (isAccepted && chosen.tryCall("JSON.GET", KEY) instanceof Result.Bulk text) {
            chosen.call("RESTORE", "copy", 0, chosen.call("DUMP", KEY).asBytes());
            checkEqual(
                    text, chosen.call("JSON.GET", "copy"), "The text reads back as another value");
        }
        DatasetExerciser.checkForLeaks(chosen);
        return isAccepted;
    }

    private static boolean applyPath(InMemoryServer server, byte[] path) {
        server.call("JSON.SET", KEY, "$", DOCUMENT);
        boolean isAccepted = server.accepts("JSON.GET", KEY, path);
        List<String> write = WRITES.get(Math.floorMod(Arrays.hashCode(path), WRITES.size()));
        Object[] arguments = Stream.concat(Stream.of(KEY, path), write.stream().skip(1)).toArray();
        if (!server.accepts(write.getFirst(), arguments)) {
            checkEqual(
                    DOCUMENT,
                    server.call("JSON.GET", KEY).asText(),
                    "A failed write has changed the document");
        }
        return isAccepted;
    }
}
