package dev.aerie.redis.testkit.differential;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.CommandArguments;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/**
 * The random commands of one differential test, as templates, one to a line.
 *
 * <pre>
 * [a b]          present half of the time     (a|b c)      one of the choices
 * x...           one to four times            #(x)         a count, then x that many times
 * m{1..9}        a word with a random number  '(1' '\x00'  a word with special characters
 * $name          a named template             $=name       the last expansion of $name
 * A ; B          two commands in a row        A =&gt; rule    see {@link ReplyMatcher#BY_NAME}
 * 5* A           five times as likely         ! A          never mutated
 * </pre>
 *
 * <p>One command in 12 is mutated: an argument is dropped, added, or replaced by a non-integer.
 * Valid boundary values come only from templates, since only their author knows where one would
 * block, race with the clock or exhaust memory.
 */
public final class Workload {
    private static final Pattern LINE = Pattern.compile("(?:(\\d+)\\* +)?(! +)?(.+)");
    private static final int MUTATION_ONE_IN = 12;

    private record Part(CommandTemplate template, String matcherName) {}

    private record Line(List<Part> parts, boolean mayBeMutated) {}

    private final List<Line> lines = new ArrayList<>();
    private final Map<String, CommandTemplate> definitions = new HashMap<>();
    private final Map<String, ReplyMatcher> matchers = new HashMap<>(ReplyMatcher.BY_NAME);
    private final List<List<String>> configurations = new ArrayList<>();
    private String wrongTypeCommand = "SET foreign text";

    private Workload() {
        matchers.put("exact", ReplyMatcher.EXACT);
        define("key", random -> random.nextInt(25) == 0 ? "foreign" : "k" + random.nextInt(5));
        define(
                "junk",
                "''|junk|0.001|' 1'|01|+1|nan|9223372036854775808|-9223372036854775809|'a\\r\\nb'");
        define("long", random -> String.valueOf(random.nextInt(3)).repeat(70) + "x");
        define(
                "value",
                "v{0..9}|v{0..9}|{-3..20}|{-99999..99999}|$edge|$long|''|'\\x00\\xff\\r\\n'");
        define("int", "{-10..10}|{-10..10}|{-300..300}|$edge");
        define("index", "{-6..6}|{-6..6}|{-6..6}|{-40..40}|0|-1|$edge");
        define(
                "edge",
                "0|-1|127|128|-129|4095|4096|32767|32768|2147483647|2147483648|-2147483649"
                        + "|4294967296|4611686018427387904|9223372036854775806|9223372036854775807"
                        + "|-9223372036854775807|-9223372036854775808");
        define(
                "double",
                "{-5..5}|{-5..5}|{-99..99}.{0..999}|{1..9}e{-30..30}"
                        + "|(inf|-inf|+inf|-0|0x1p4|.5|5.|1e308|1e309|5e-324|1e-400|1d|9007199254740993)");
        define("pattern", "*|k*|*1|?{0..9}|'*[0-3]'|'?[^1]*'|'\\\\k*'|''|nothing");
    }

    /**
     * Parses the templates. Predefined are {@code $key} (five keys, and rarely one of another
     * type), {@code $value}, {@code $long} (71 bytes), {@code $int}, {@code $index}, {@code $edge}
     * (integers at the limits of a width), {@code $double}, {@code $pattern} and {@code $junk}
     * (invalid arguments for mutations).
     */
    public static Workload of(String templates) {
        return new Workload().addAll(templates);
    }

    /** Applies {@code additions} only if the Redis peer is at least {@code version}. */
    public Workload since(String version, UnaryOperator<Workload> additions) {
        return RedisPeer.isAtLeast(version) ? additions.apply(this) : this;
    }

    /** Applies {@code additions} only if the Redis peer is older than {@code version}. */
    public Workload before(String version, UnaryOperator<Workload> additions) {
        return RedisPeer.isAtLeast(version) ? this : additions.apply(this);
    }

    /** Adds templates, one to a line. */
    public Workload addAll(String templates) {
        templates.lines().map(String::strip).filter(line -> !line.isEmpty()).forEach(this::addLine);
        return this;
    }

    private void addLine(String text) {
        var line = LINE.matcher(text).results().findFirst().orElseThrow();
        var parts = new ArrayList<Part>();
        for (String command : line.group(3).split(" +; +", -1)) {
            String[] templateAndMatcher = command.split(" +=> +", -1);
            parts.add(
                    new Part(
                            CommandTemplate.parse(templateAndMatcher[0]),
                            templateAndMatcher.length > 1 ? templateAndMatcher[1] : "exact"));
        }
        int weight = line.group(1) == null ? 1 : Integer.parseInt(line.group(1));
        lines.addAll(Collections.nCopies(weight, new Line(parts, line.group(2) == null)));
    }

    /** Defines or redefines {@code $name}. */
    public Workload define(String name, String template) {
        definitions.put(name, CommandTemplate.parse(template));
        return this;
    }

    /** Defines {@code $name} as one word, a Latin-1 string. */
    public Workload define(String name, Function<RandomGenerator, String> word) {
        definitions.put(name, (context, words) -> words.add(word.apply(context.random())));
        return this;
    }

    /** Adds a reply matcher that templates can refer to by {@code name}. */
    public Workload matcher(String name, ReplyMatcher matcher) {
        matchers.put(name, matcher);
        return this;
    }

    /**
     * Sets the command that creates the wrong-type key {@code foreign}. By default that is a
     * string.
     */
    public Workload wrongTypeCommand(String command) {
        wrongTypeCommand = command;
        return this;
    }

    /** Adds a run with these config lines to the run with the default settings. */
    public Workload alsoWith(String... settings) {
        configurations.add(List.of(settings));
        return this;
    }

    List<List<String>> configurations() {
        var all = new ArrayList<>(configurations);
        all.addFirst(List.of());
        return all;
    }

    /** As {@link #generate}, for tests that compare no replies. */
    public List<List<Bytes>> commands(RandomGenerator random, int count) {
        return generate(random, count).stream().map(ComparedCommand::arguments).toList();
    }

    /**
     * Generates about {@code count} commands, starting with two that recreate the wrong-type key.
     */
    public List<ComparedCommand> generate(RandomGenerator random, int count) {
        var context = new CommandTemplate.Context(random, definitions);
        var commands =
                new ArrayList<>(
                        List.of(
                                ComparedCommand.parseExact("DEL foreign"),
                                ComparedCommand.parseExact(wrongTypeCommand)));
        while (commands.size() < count) {
            Line line = lines.get(random.nextInt(lines.size()));
            for (Part part : line.parts()) {
                var words = new ArrayList<String>();
                part.template().expand(context, words);
                boolean isFirst = part == line.parts().getFirst(); // later parts may be cleanup
                if (isFirst && line.mayBeMutated() && random.nextInt(MUTATION_ONE_IN) == 0) {
                    mutateArguments(words, context);
                }
                commands.add(
                        new ComparedCommand(
                                words.stream().map(CommandArguments::latin1).toList(),
                                getMatcher(part)));
            }
        }
        return commands;
    }

    private ReplyMatcher getMatcher(Part part) {
        if (!matchers.containsKey(part.matcherName())) {
            throw new IllegalArgumentException("unknown reply matcher: " + part.matcherName());
        }
        return matchers.get(part.matcherName());
    }

    private static void mutateArguments(List<String> words, CommandTemplate.Context context) {
        CommandTemplate invalidArgument = Objects.requireNonNull(context.definitions().get("junk"));
        if (words.size() == 1) {
            invalidArgument.expand(context, words);
            return;
        }
        int index = context.random().nextInt(1, words.size());
        switch (context.random().nextInt(5)) {
            case 0 -> words.remove(index);
            case 1 -> words.subList(index, words.size()).clear();
            case 2 -> invalidArgument.expand(context, words);
            case 3 -> {
                invalidArgument.expand(context, words);
                words.set(index, words.removeLast());
            }
            default -> words.replaceAll(word -> word.matches("[A-Z_]+") ? toLowerCase(word) : word);
        }
    }

    private static String toLowerCase(String keyword) {
        return keyword.toLowerCase(Locale.ROOT);
    }
}
