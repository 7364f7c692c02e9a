package dev.aerie.redis.core.command;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the notation of {@link dev.aerie.redis.api.CommandBuilder#syntax} into arguments. */
public final class SyntaxParser {
    private static final Pattern SYMBOL = Pattern.compile("'[^']*'|\\.{3}|[\\w:-]+|\\S");

    private final String syntax;
    private final Deque<String> symbols = new ArrayDeque<>();

    private SyntaxParser(String syntax) {
        this.syntax = syntax;
        SYMBOL.matcher(syntax).results().forEach(symbol -> symbols.add(symbol.group()));
    }

    /** Throws {@link IllegalArgumentException} if the text is malformed. */
    public static void check(String syntax) {
        var _ = parse(syntax);
    }

    public static List<ArgumentSpec> parse(String syntax) {
        if (syntax.isBlank()) {
            return List.of();
        }
        var parser = new SyntaxParser(syntax);
        List<List<ArgumentSpec>> choices = parser.parseChoices();
        parser.requireWellFormed(parser.symbols.isEmpty());
        return choices.size() == 1
                ? attachTokens(choices.getFirst())
                : List.of(createOneOf(choices));
    }

    private List<List<ArgumentSpec>> parseChoices() {
        List<List<ArgumentSpec>> choices = new ArrayList<>();
        do {
            List<ArgumentSpec> sequence = new ArrayList<>();
            while (!symbols.isEmpty() && !"|])".contains(symbols.getFirst())) {
                ArgumentSpec item = parseItem(symbols.removeFirst());
                sequence.add(acceptSymbol("...") ? item.asRepeated() : item);
            }
            requireWellFormed(!sequence.isEmpty());
            choices.add(sequence);
        } while (acceptSymbol("|"));
        return choices;
    }

    private ArgumentSpec parseItem(String symbol) {
        return switch (symbol) {
            case "[" -> parseGroup("]").asOptional();
            case "(" -> parseGroup(")");
            default -> parseWord(symbol);
        };
    }

    private ArgumentSpec parseGroup(String closingSymbol) {
        List<List<ArgumentSpec>> choices = parseChoices();
        requireWellFormed(acceptSymbol(closingSymbol));
        return choices.size() == 1 ? joinSequence(choices.getFirst()) : createOneOf(choices);
    }

    private ArgumentSpec parseWord(String word) {
        requireWellFormed(!word.equals("..."));
        if (word.length() > 1 && word.startsWith("'")) {
            return createToken(word.substring(1, word.length() - 1));
        }
        if (word.equals(word.toUpperCase(Locale.ROOT))) {
            return createToken(word);
        }
        int colon = word.indexOf(':');
        return colon >= 0
                ? ArgumentSpec.createLeaf(word.substring(0, colon), word.substring(colon + 1), "")
                : ArgumentSpec.createLeaf(word, word.equals("key") ? "key" : "string", "");
    }

    /** An empty token, as MIGRATE has one, is shown as a pair of quotes. */
    private static ArgumentSpec createToken(String text) {
        String token = text.isEmpty() ? "\"\"" : text;
        return ArgumentSpec.createLeaf(
                token.toLowerCase(Locale.ROOT), ArgumentSpec.PURE_TOKEN, token);
    }

    private static ArgumentSpec createOneOf(List<List<ArgumentSpec>> choices) {
        return ArgumentSpec.createGroup(
                ArgumentSpec.ONE_OF, choices.stream().map(SyntaxParser::joinSequence).toList());
    }

    /** Makes one argument of a sequence. A token at its start leads all of the rest. */
    private static ArgumentSpec joinSequence(List<ArgumentSpec> sequence) {
        List<ArgumentSpec> parts = attachTokens(sequence);
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        if (sequence.getFirst().isPlainToken()) {
            List<ArgumentSpec> rest = attachTokens(sequence.subList(1, sequence.size()));
            return ArgumentSpec.createGroup(ArgumentSpec.BLOCK, rest)
                    .withToken(sequence.getFirst());
        }
        return ArgumentSpec.createGroup(ArgumentSpec.BLOCK, parts);
    }

    /** Joins each token to the argument that it leads. */
    private static List<ArgumentSpec> attachTokens(List<ArgumentSpec> sequence) {
        List<ArgumentSpec> parts = new ArrayList<>();
        for (ArgumentSpec next : sequence) {
            boolean followsToken =
                    !parts.isEmpty() && parts.getLast().isPlainToken() && next.canTakeToken();
            parts.add(followsToken ? next.withToken(parts.removeLast()) : next);
        }
        return parts;
    }

    private boolean acceptSymbol(String symbol) {
        boolean found = symbol.equals(symbols.peekFirst());
        if (found) {
            symbols.removeFirst();
        }
        return found;
    }

    private void requireWellFormed(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException("Malformed command syntax: " + syntax);
        }
    }
}
