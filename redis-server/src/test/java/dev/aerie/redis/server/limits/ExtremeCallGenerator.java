package dev.aerie.redis.server.limits;

import static java.util.Map.entry;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Generates calls that follow each command's documented syntax, with boundary values. */
final class ExtremeCallGenerator {
    static final List<String> INTEGERS =
            words(
                    "0 1 1 1 2 2 -1 -2 1000 16383 16384 2147483647 2147483648 -2147483648 -2147483649 4294967295 4294967296 4611686018427387904 -4611686018427387904 9223372036854775806 9223372036854775807 -9223372036854775807 -9223372036854775808");

    private static final List<String> DOUBLES =
            words(
                    "0 -0 1 13 -1 85.05112878 180 -180 1e308 -1e308 1e-320 1e5000 inf -inf nan 9223372036854775807 1e18");
    private static final List<String> STRINGS =
            words(
                    "'' 1 2 m1 m1 group group * $ > + - 0 0-0 1-* (1 [m (m -inf +inf 18446744073709551615-18446744073709551615 (18446744073709551615-18446744073709551615 i64 u63 #4611686018427387904 9223372036854775807 -9223372036854775808 1e308");
    private static final List<String> ALL_KEYS =
            words("string list set hash zset geo stream hll missing");

    /** Rejected before any connection is tried. */
    private static final List<String> NO_PORTS =
            words("-1 65536 2147483648 4294967297 9223372036854775807 -9223372036854775808");

    /** The key that suits each group of data commands. */
    private static final Map<String, String> KEYS =
            Map.ofEntries(
                    entry("string", "string"),
                    entry("bitmap", "string"),
                    entry("generic", "list"),
                    entry("list", "list"),
                    entry("set", "set"),
                    entry("hash", "hash"),
                    entry("sorted-set", "zset"),
                    entry("geo", "geo"),
                    entry("stream", "stream"),
                    entry("hyperloglog", "hll"));

    /**
     * The forms of commands whose syntax says too little, or which would connect to what they are
     * given or stop the server. A semicolon parts two commands.
     */
    private static final Map<String, String> FORMS =
            Map.ofEntries(
                    entry("replicaof", "REPLICAOF 127.0.0.1 <no-port>"),
                    entry("slaveof", "SLAVEOF 127.0.0.1 <no-port>"),
                    entry("cluster|meet", "CLUSTER MEET 127.0.0.1 <no-port> <no-port>"),
                    entry("failover", "FAILOVER TO 127.0.0.1 <no-port> TIMEOUT <integer>"),
                    entry(
                            "migrate",
                            """
                            MIGRATE 127.0.0.1 <no-port> list <integer> <integer> COPY
                            MIGRATE 127.0.0.1 <target> list <integer> <integer> COPY REPLACE
                            """),
                    entry("shutdown", "SHUTDOWN <integer>\nSHUTDOWN ABORT"),
                    entry("client|pause", "MULTI;CLIENT PAUSE <integer>;CLIENT UNPAUSE;EXEC"),
                    entry(
                            "replconf",
                            """
                            REPLCONF listening-port <integer>;PSYNC ? <integer>
                            REPLCONF ip-address <string> capa <string> rdb-only <integer>
                            PSYNC ? -1;REPLCONF ACK <integer> FACK <integer>
                            """),
                    entry(
                            "debug",
                            """
                            DEBUG SLEEP <no-delay>
                            DEBUG POPULATE 1 <string> <integer>
                            DEBUG QUICKLIST-PACKED-THRESHOLD <integer>;RPUSH spare a;DEL spare
                            DEBUG SCRIPT-HEAT <integer>;EVAL 'return <integer>' 0
                            DEBUG DROP-CLUSTER-PACKET-FILTER <integer>
                            DEBUG SET-ACTIVE-EXPIRE <integer>
                            DEBUG PROTOCOL <string>
                            """));

    /** Values without which a command would go no further, by the argument's name. */
    private static final Map<String, List<String>> FITTING =
            Map.of(
                    "script", List.of("'return {KEYS,ARGV,tonumber(ARGV[1])}'"),
                    "function", List.of("echo"),
                    "command", words("get eval zunion lmpop sort xread"),
                    "rule", words("on ~* %R~[ &* +@all +select|9223372036854775807 (~a) >"),
                    "event", List.of("command"),
                    "section", List.of("everything"));

    private static final Pattern BLANK = Pattern.compile("<([a-z-]+)>");

    private final Random random = new Random(Long.getLong("aerie.seed", 1));
    private final Map<String, Frame> docs = new TreeMap<>();
    private final int targetPort;

    /** For the commands of this client's server. MIGRATE is sent to the loopback port. */
    ExtremeCallGenerator(Client client, int targetPort) {
        this.targetPort = targetPort;
        collect(client.call("COMMAND DOCS"));
    }

    /** Every command and subcommand. */
    Set<String> names() {
        return docs.keySet();
    }

    boolean isDataCommand(String name) {
        return KEYS.containsKey(docs.get(name).field("group").text()) && !FORMS.containsKey(name);
    }

    String pickKey(String name) {
        return KEYS.getOrDefault(docs.get(name).field("group").text(), "string");
    }

    /** One call, or a few that belong together. */
    List<String> next(String name) {
        if (FORMS.containsKey(name)) {
            String form = any(FORMS.get(name).lines().toList());
            String filled = BLANK.matcher(form).replaceAll(blank -> fill(blank.group(1)));
            return List.of(filled.split(";"));
        }
        List<String> line = new ArrayList<>(List.of(name.replace('|', ' ')));
        addAll(children(docs.get(name)), pickKey(name), line);
        return List.of(String.join(" ", line));
    }

    private String fill(String blank) {
        return switch (blank) {
            case "target" -> "" + targetPort;
            case "no-port" -> any(NO_PORTS);
            case "no-delay" -> any(words("0 -1e308 -inf nan 1e-320"));
            case "integer" -> any(INTEGERS);
            default -> any(STRINGS).replace("$", "\\$");
        };
    }

    private void collect(Frame docsByName) {
        for (int i = 0; i < docsByName.items().size(); i += 2) {
            Frame command = docsByName.item(i + 1);
            if (has(command, "subcommands")) {
                collect(command.field("subcommands"));
            } else {
                docs.put(docsByName.item(i).text(), command);
            }
        }
    }

    private void addAll(List<Frame> declared, String key, List<String> line) {
        for (Frame argument : declared) {
            List<String> flags =
                    has(argument, "flags") ? argument.field("flags").texts() : List.of();
            if (!flags.contains("optional") || random.nextBoolean()) {
                add(argument, key, line);
            }
        }
    }

    private void add(Frame argument, String key, List<String> line) {
        if (has(argument, "token")) {
            line.add("'" + argument.field("token").text() + "'");
        }
        String name = argument.field("name").text();
        if (Set.of("host", "ip").contains(name)) {
            throw new AssertionError("A command that takes an address needs a form of its own");
        }
        boolean countsWhatFollows = name.startsWith("num");
        switch (argument.field("type").text()) {
            case "pure-token" -> {}
            case "block" -> addAll(children(argument), key, line);
            case "oneof" -> add(any(children(argument)), key, line);
            case "key" -> line.add(random.nextInt(8) == 0 ? any(ALL_KEYS) : key);
            case "integer", "unix-time" ->
                    line.add(countsWhatFollows && random.nextInt(4) > 0 ? "1" : any(INTEGERS));
            case "double" -> line.add(any(DOUBLES));
            default -> line.add(any(FITTING.getOrDefault(name, STRINGS)));
        }
    }

    private static List<Frame> children(Frame docs) {
        return has(docs, "arguments") ? docs.field("arguments").items() : List.of();
    }

    private static boolean has(Frame map, String name) {
        return IntStream.range(0, map.items().size() / 2)
                .anyMatch(i -> map.item(2 * i).text().equals(name));
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    static List<String> words(String text) {
        return List.of(text.split(" "));
    }
}
