package dev.aerie.redis.testkit.differential;

import dev.aerie.redis.testkit.CommandArguments;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A grammar that generates random command arguments. {@link Workload} documents the notation. */
@FunctionalInterface
interface CommandTemplate {
    /** The random generator, the named templates, and the last expansion of each. */
    record Context(
            RandomGenerator random,
            Map<String, CommandTemplate> definitions,
            Map<String, List<String>> lastExpansions) {
        Context(RandomGenerator random, Map<String, CommandTemplate> definitions) {
            this(random, definitions, new HashMap<>());
        }
    }

    /** Appends arguments to {@code words} as Latin-1 strings. */
    void expand(Context context, List<String> words);

    static CommandTemplate parse(String text) {
        return new Parser(text).parseTemplate();
    }

    /** A recursive descent parser for the notation. */
    final class Parser {
        private static final Pattern TOKEN =
                Pattern.compile(
                        "'[^']*'|\\.\\.\\.|#?\\(|[\\[\\])|]|(?:(?!\\.\\.\\.)[^\\s\\[\\]()|])+");
        private static final Pattern RANGE = Pattern.compile("\\{(-?\\d+)\\.\\.(-?\\d+)}");
        private static final int MAX_REPEATS = 4;

        private final String text;
        private final Deque<String> tokens = new ArrayDeque<>();

        private Parser(String text) {
            this.text = text;
            TOKEN.matcher(text).results().map(MatchResult::group).forEach(tokens::add);
            tokens.add("");
        }

        private CommandTemplate parseTemplate() {
            return parseChoicesUpTo("");
        }

        private CommandTemplate parseChoicesUpTo(String end) {
            var choices = new ArrayList<>(List.of(parseSequence()));
            while (consumeToken("|")) {
                choices.add(parseSequence());
            }
            if (!consumeToken(end)) {
                throw new IllegalArgumentException("unbalanced brackets in " + text);
            }
            return (context, words) ->
                    choices.get(context.random().nextInt(choices.size())).expand(context, words);
        }

        private CommandTemplate parseSequence() {
            var parts = new ArrayList<CommandTemplate>();
            while (!List.of("", "|", ")", "]").contains(tokens.getFirst())) {
                CommandTemplate part = parsePart(tokens.removeFirst());
                parts.add(consumeToken("...") ? createRepetition(part, false) : part);
            }
            return (context, words) -> parts.forEach(part -> part.expand(context, words));
        }

        private CommandTemplate parsePart(String token) {
            return switch (token) {
                case "(" -> parseChoicesUpTo(")");
                case "#(" -> createRepetition(parseChoicesUpTo(")"), true);
                case "[" -> createOptional(parseChoicesUpTo("]"));
                case String _ when token.startsWith("$=") ->
                        (context, words) ->
                                words.addAll(context.lastExpansions().get(token.substring(2)));
                case String _ when token.matches("\\$.+") -> createReference(token.substring(1));
                case String _ when token.startsWith("'") ->
                        createWord(
                                CommandArguments.unescape(token.substring(1, token.length() - 1)));
                default -> createWord(token);
            };
        }

        private boolean consumeToken(String token) {
            return tokens.getFirst().equals(token) && tokens.remove(token);
        }

        private static CommandTemplate createOptional(CommandTemplate part) {
            return (context, words) -> {
                if (context.random().nextBoolean()) {
                    part.expand(context, words);
                }
            };
        }

        private static CommandTemplate createRepetition(CommandTemplate part, boolean counted) {
            return (context, words) -> {
                int repeatCount = 1 + context.random().nextInt(MAX_REPEATS);
                if (counted) {
                    words.add(Integer.toString(repeatCount));
                }
                for (int i = 0; i < repeatCount; i++) {
                    part.expand(context, words);
                }
            };
        }

        private static CommandTemplate createReference(String name) {
            return (context, words) -> {
                if (!context.definitions().containsKey(name)) {
                    throw new IllegalArgumentException("$" + name + " is not defined");
                }
                var expansion = new ArrayList<String>();
                context.definitions().get(name).expand(context, expansion);
                context.lastExpansions().put(name, expansion);
                words.addAll(expansion);
            };
        }

        private static CommandTemplate createWord(String word) {
            return (context, words) ->
                    words.add(
                            RANGE.matcher(word)
                                    .replaceAll(range -> generateNumber(range, context.random())));
        }

        private static String generateNumber(MatchResult range, RandomGenerator random) {
            long min = Long.parseLong(range.group(1));
            return Long.toString(random.nextLong(min, Long.parseLong(range.group(2)) + 1));
        }
    }
}
