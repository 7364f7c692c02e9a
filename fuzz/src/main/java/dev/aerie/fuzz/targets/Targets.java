package dev.aerie.fuzz.targets;

import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.persistence.aof.ManifestTarget;
import java.io.IOException;
import java.util.List;

/** Every target, in groups of about equal speed. */
public final class Targets {
    @FunctionalInterface
    private interface Factory {
        Target open() throws IOException;
    }

    private record Entry(String group, String name, Factory factory) {}

    private static final List<Entry> ALL =
            List.of(
                    new Entry("parsers", "resp", RespTarget::new),
                    new Entry("parsers", "reply", ReplyTarget::new),
                    new Entry("parsers", "cli-reply", CliReplyTarget::new),
                    new Entry("parsers", "http", HttpRequestTarget::new),
                    new Entry("parsers", "glob", GlobTarget::new),
                    new Entry("parsers", "regex", RegexTarget::new),
                    new Entry("parsers", "number", NumberTarget::new),
                    new Entry("parsers", "manifest", ManifestTarget::new),
                    new Entry("parsers", "ciphers", CipherListTarget::new),
                    new Entry("parsers", "nodes", NodesTarget::new),
                    new Entry("parsers", "slot-task", SlotTaskTarget::new),
                    new Entry("parsers", "lua", LuaSourceTarget::new),
                    new Entry("parsers", "pattern", () -> new LuaLibraryTarget("pattern")),
                    new Entry("parsers", "format", () -> new LuaLibraryTarget("format")),
                    new Entry("parsers", "cjson", () -> new LuaLibraryTarget("cjson")),
                    new Entry("parsers", "cmsgpack", () -> new LuaLibraryTarget("cmsgpack")),
                    new Entry("parsers", "struct", () -> new LuaLibraryTarget("struct")),
                    new Entry("commands", "session", SessionTarget::new),
                    new Entry("commands", "restore", RestoreTarget::new),
                    new Entry("commands", "rdb", RdbTarget::forBuiltInTypes),
                    new Entry("commands", "rdb-module", RdbTarget::forModuleTypes),
                    new Entry("commands", "search-expression", AggregationTarget::forExpressions),
                    new Entry("commands", "search-aggregate", AggregationTarget::forArguments),
                    new Entry("commands", "search-trie", AggregationTarget::forSavedTries),
                    new Entry("commands", "hll", HyperLogLogTarget::new),
                    new Entry(
                            "commands",
                            "sketch-payload",
                            () -> new ProbabilisticTarget(ProbabilisticTarget.Format.PAYLOAD)),
                    new Entry(
                            "commands",
                            "sketch-chunks",
                            () -> new ProbabilisticTarget(ProbabilisticTarget.Format.CHUNKS)),
                    new Entry(
                            "commands",
                            "sketch-commands",
                            () -> new ProbabilisticTarget(ProbabilisticTarget.Format.COMMANDS)),
                    new Entry("commands", "series-payload", TimeSeriesTarget::forPayloads),
                    new Entry("commands", "series-commands", TimeSeriesTarget::forCommands),
                    new Entry("commands", "json", JsonTarget::forText),
                    new Entry("commands", "json-path", JsonTarget::forPaths),
                    new Entry("commands", "json-rdb", JsonTarget::forSavedValues),
                    new Entry("parsers", "vector-filter", VectorFilterTarget::new),
                    new Entry("commands", "vector-rdb", VectorSetValueTarget::new),
                    new Entry("commands", "search-query", SearchQueryTarget::new),
                    new Entry("commands", "function", FunctionTarget::new),
                    new Entry("commands", "script", ScriptTarget::new),
                    new Entry("commands", "acl", AclTarget::new),
                    new Entry("commands", "config", () -> new ConfigTarget(false)),
                    new Entry("servers", "settings", () -> new ConfigTarget(true)),
                    new Entry("servers", "search-shape", AggregationTarget::forShapes),
                    new Entry("servers", "search-rdb", RdbTarget::forSearchDefinitions),
                    new Entry("servers", "pem", PemTarget::new),
                    new Entry("servers", "aof", AofTarget::appendOnlyFile),
                    new Entry("servers", "journal", AofTarget::crashJournal),
                    new Entry("servers", "journal-1", AofTarget::crashJournalVersion1),
                    new Entry("servers", "replica", ReplicaTarget::new),
                    new Entry("servers", "bus", BusTarget::new));

    private Targets() {}

    /** The names of the targets that these names of targets and groups stand for. */
    public static List<String> expand(List<String> names) {
        return names.stream().flatMap(name -> find(name).stream()).map(Entry::name).toList();
    }

    public static Target open(String name) throws IOException {
        return find(name).getFirst().factory().open();
    }

    private static List<Entry> find(String name) {
        List<Entry> found =
                ALL.stream()
                        .filter(entry -> entry.group().equals(name) || entry.name().equals(name))
                        .toList();
        if (found.isEmpty()) {
            throw new IllegalArgumentException(
                    "No target '" + name + "' among " + ALL.stream().map(Entry::name).toList());
        }
        return found;
    }
}
