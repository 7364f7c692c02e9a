package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;
import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * The query engine's parsers of expressions, aggregation arguments and shapes, and of saved tries.
 */
final class AggregationTarget implements Target {
    private static final List<String> COMMANDS =
            List.of("FT.AGGREGATE", "FT.HYBRID", "FT.PROFILE", "FT.SPELLCHECK");

    private final InMemoryServer server =
            new InMemoryServer(
                    "search-max-aggregate-groups 1000\nsearch-max-aggregate-memory 1mb\nsearch-index-cursor-limit 2");
    private final String name;
    private final BiPredicate<InMemoryServer, byte[]> parser;

    private AggregationTarget(String name, BiPredicate<InMemoryServer, byte[]> parser)
            throws IOException {
        this.name = name;
        this.parser = parser;
        server.call(
                "FT.CREATE",
                splitWords(
                        "idx PREFIX 1 doc: SCHEMA t TEXT SORTABLE k TAG n NUMERIC SORTABLE v VECTOR FLAT 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2"));
        server.call(
                "FT.CREATE",
                splitWords(
                        "shapes PREFIX 1 shape SCHEMA flat GEOSHAPE FLAT spherical GEOSHAPE SPHERICAL"));
        server.call("HSET", "doc:1", "t", "barn owl", "k", "a,b", "n", "1517417144", "v", "AAAA");
        server.call("HSET", "doc:2", "t", "2018-01-31 owl", "n", "-0.5", "v", "AAAB");
        server.call("FT.DICTADD", "words", "awl");
    }

    static Target forExpressions() throws IOException {
        return new AggregationTarget(
                "search-expression",
                (server, text) ->
                        server.accepts(
                                "FT.AGGREGATE",
                                "idx",
                                "owl",
                                "APPLY",
                                text,
                                "AS",
                                "x",
                                "GROUPBY",
                                1,
                                "@x",
                                "SORTBY",
                                1,
                                "@x"));
    }

    /** An input is a command, whose arguments are separated by spaces. */
    static Target forArguments() throws IOException {
        return new AggregationTarget(
                "search-aggregate",
                (server, line) -> {
                    String[] parts = Inputs.text(line).split(" ", 2);
                    return parts.length == 2
                            && COMMANDS.contains(parts[0])
                            && server.accepts(parts[0], splitWords(parts[1]));
                });
    }

    static Target forShapes() throws IOException {
        return new AggregationTarget(
                "search-shape",
                (server, input) -> {
                    List<byte[]> shapes = Inputs.split(input, 2);
                    return relateShapes(
                            server,
                            input.length % 2 == 0 ? "flat" : "spherical",
                            shapes.get(0),
                            shapes.get(1));
                });
    }

    static Target forSavedTries() throws IOException {
        return new AggregationTarget(
                "search-trie",
                (server, value) -> {
                    if (!server.accepts(
                                    "RESTORE",
                                    "trie",
                                    0,
                                    Payloads.appendFooter(value, Payloads.REDIS),
                                    "REPLACE")
                            || !(server.tryCall("FT.SUGLEN", "trie")
                                    instanceof Result.Int(long size))) {
                        return false;
                    }
                    checkEqual(
                            size,
                            (long)
                                    server.call("FT.SUGGET", "trie", "", "MAX", size + 1)
                                            .asList()
                                            .size(),
                            "FT.SUGLEN is wrong");
                    server.call("FT.SUGGET", "trie", "ow", "FUZZY");
                    return true;
                });
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds(name);
    }

    @Override
    public boolean runsPrograms() {
        return true;
    }

    @Override
    public boolean run(byte[] input) {
        return parser.test(server, input);
    }

    /**
     * An indexed shape either intersects the query or is disjoint, and intersects what it is
     * within.
     */
    private static boolean relateShapes(
            InMemoryServer server, String field, byte[] indexed, byte[] query) {
        server.call("DEL", "shape");
        server.call("HSET", "shape", field, indexed);
        var matchCounts = new ArrayList<Long>();
        for (String relation : List.of("INTERSECTS", "DISJOINT", "WITHIN", "CONTAINS")) {
            Object[] arguments = {
                "shapes",
                "@%s:[%s $s]".formatted(field, relation),
                "NOCONTENT",
                "PARAMS",
                2,
                "s",
                query,
                "DIALECT",
                2
            };
            if (matchCounts.isEmpty() && !server.accepts("FT.SEARCH", arguments)) {
                return false;
            }
            matchCounts.add(server.call("FT.SEARCH", arguments).asList().getFirst().asLong());
        }
        check(
                matchCounts.get(0) + matchCounts.get(1) <= 1,
                "Shapes both intersect and are disjoint");
        check(
                matchCounts.get(2) <= matchCounts.get(0),
                "A shape is within one that it does not intersect");
        return true;
    }

    private static Object[] splitWords(String line) {
        return Arrays.stream(line.split(" ", -1)).map(Inputs::bytes).toArray();
    }
}
