package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;
import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The query engine's parsers. An input is a query, the value of its parameter {@code $p}, a schema,
 * and a value for all fields. Ranking, counting and a rebuilt index must agree on the match count.
 */
final class SearchQueryTarget implements Target {
    private static final String SCHEMA =
            "SCHEMA t TEXT INDEXEMPTY PHONETIC dm:en u TEXT NOSTEM g TAG INDEXMISSING WITHSUFFIXTRIE n NUMERIC"
                    + " at GEO s GEOSHAPE FLAT v VECTOR FLAT 6 TYPE INT8 DIM 2 DISTANCE_METRIC L2";

    private final InMemoryServer server = new InMemoryServer("");

    SearchQueryTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("search-query");
    }

    @Override
    public boolean runsPrograms() {
        return true;
    }

    @Override
    public boolean run(byte[] input) {
        List<byte[]> parts = Inputs.split(input, 4);
        server.call("FT.CREATE", splitArguments("idx " + SCHEMA));
        server.tryCall("FT.CREATE", splitArguments("other " + Inputs.text(parts.get(2))));
        server.call(
                "HSET",
                "a",
                "t",
                "red running shoes",
                "u",
                "the fox",
                "g",
                "x,y z",
                "n",
                1,
                "v",
                "ab");
        server.call("HSET", "b", "t", "", "n", -2.5, "at", "2,48", "s", "POINT(1 1)", "v", "cd");
        for (String field : List.of("t", "g", "n", "at", "s", "v")) {
            server.call("HSET", "key-" + field, field, parts.get(3));
        }
        server.call("FT.CREATE", splitArguments("rebuilt " + SCHEMA));
        boolean isAccepted = checkQuery(parts, 1);
        isAccepted |= checkQuery(parts, 2);
        DatasetExerciser.checkForLeaks(server);
        return isAccepted;
    }

    private boolean checkQuery(List<byte[]> parts, int dialect) {
        server.tryCall("FT.EXPLAIN", createArguments("idx", parts, dialect));
        server.tryCall("FT.SEARCH", createArguments("other", parts, dialect));
        Result ranked =
                server.tryCall(
                        "FT.SEARCH",
                        createArguments("idx", parts, dialect, "HIGHLIGHT", "SCORER", "TFIDF"));
        if (ranked instanceof Result.Failure) {
            return false;
        }
        long count = ranked.asList().getFirst().asLong();
        check(count <= 8, "There are more matches than keys");
        Result counted =
                server.call("FT.SEARCH", createArguments("idx", parts, dialect, "LIMIT", 0, 0));
        checkEqual(
                count,
                counted.asList().getFirst().asLong(),
                "Counting finds other matches than ranking");
        Result rebuilt =
                server.call("FT.SEARCH", createArguments("rebuilt", parts, dialect, "SORTBY", "n"));
        checkEqual(
                count, rebuilt.asList().getFirst().asLong(), "A scanned index finds other matches");
        return true;
    }

    private static Object[] createArguments(
            String index, List<byte[]> parts, int dialect, Object... options) {
        return Stream.concat(
                        Stream.of(
                                index,
                                parts.get(0),
                                "PARAMS",
                                2,
                                "p",
                                parts.get(1),
                                "DIALECT",
                                dialect),
                        Stream.of(options))
                .toArray();
    }

    private static Object[] splitArguments(String line) {
        return Arrays.stream(line.split(" ", -1)).map(Inputs::bytes).toArray();
    }
}
