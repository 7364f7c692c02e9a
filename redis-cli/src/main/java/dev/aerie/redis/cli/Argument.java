package dev.aerie.redis.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A node of a command's syntax, as COMMAND DOCS describes it.
 *
 * @param token the keyword before the argument, or empty
 * @param repeatsToken whether each repetition has the keyword again
 * @param children the parts of a block, or the choices of a one-of
 */
record Argument(
        String name,
        String type,
        String token,
        boolean isOptional,
        boolean isMultiple,
        boolean repeatsToken,
        List<Argument> children) {
    static List<Argument> parseList(Map<String, ServerReply> docs) {
        return docs.getOrDefault("arguments", ServerReply.NULL).items().stream()
                .map(item -> parse(item.toMap()))
                .toList();
    }

    private static Argument parse(Map<String, ServerReply> docs) {
        List<String> flags =
                docs.getOrDefault("flags", ServerReply.NULL).items().stream()
                        .map(ServerReply::getText)
                        .toList();
        return new Argument(
                getText(docs, docs.containsKey("display_text") ? "display_text" : "name"),
                getText(docs, "type"),
                getText(docs, "token"),
                flags.contains("optional"),
                flags.contains("multiple"),
                flags.contains("multiple_token"),
                parseList(docs));
    }

    static String getText(Map<String, ServerReply> docs, String field) {
        return docs.getOrDefault(field, ServerReply.NULL).getText();
    }

    static String formatList(List<Argument> arguments) {
        return arguments.stream().map(Argument::format).collect(Collectors.joining(" "));
    }

    private String format() {
        String body =
                switch (type) {
                    case "pure-token" -> "";
                    case "oneof" ->
                            children.stream()
                                    .map(Argument::format)
                                    .collect(Collectors.joining("|"));
                    case "block" -> formatList(children);
                    default -> name;
                };
        String once = (token + " " + body).strip();
        String all =
                isMultiple
                        ? once + " [" + (repeatsToken || body.isEmpty() ? once : body) + " ...]"
                        : once;
        return isOptional ? "[" + all + "]" : all;
    }

    /** Returns the keywords with which {@code arguments} can start. */
    static Stream<String> listKeywords(List<Argument> arguments) {
        return arguments.stream().limit(countReachable(arguments)).flatMap(Argument::listKeywords);
    }

    private Stream<String> listKeywords() {
        return !token.isEmpty()
                ? Stream.of(token)
                : type.equals("oneof")
                        ? children.stream().flatMap(Argument::listKeywords)
                        : listKeywords(children);
    }

    /** Returns what may follow in {@code arguments} once {@code word} has been typed. */
    static List<Argument> consume(List<Argument> arguments, String word) {
        List<Argument> reachable = arguments.subList(0, countReachable(arguments));
        Argument match =
                findByKeyword(reachable, word)
                        .or(() ->
                                reachable.stream()
                                        .filter(argument -> !argument.isOptional)
                                        .findFirst())
                        .or(() ->
                                reachable.stream()
                                        .filter(argument ->
                                                argument.listKeywords().findAny().isEmpty())
                                        .findFirst())
                        .orElse(null);
        if (match == null) {
            return List.of();
        }
        // Options may come in any order, but none may follow a required argument after it.
        int index = arguments.indexOf(match);
        List<Argument> remaining = new ArrayList<>(match.consume(word));
        remaining.addAll(arguments.subList(0, match.isOptional ? index : 0));
        remaining.addAll(arguments.subList(index + 1, arguments.size()));
        return remaining;
    }

    private List<Argument> consume(String word) {
        List<Argument> remaining = new ArrayList<>();
        if (!token.isEmpty()) {
            if (!type.equals("pure-token")) {
                remaining.add(
                        new Argument(
                                name,
                                type,
                                "",
                                false,
                                isMultiple && !repeatsToken,
                                false,
                                children));
            }
        } else if (type.equals("oneof")) {
            findByKeyword(children, word)
                    .ifPresent(choice -> remaining.addAll(choice.consume(word)));
        } else {
            remaining.addAll(consume(children, word));
        }
        if (isMultiple && (token.isEmpty() || repeatsToken)) {
            remaining.add(new Argument(name, type, token, true, true, repeatsToken, children));
        }
        return remaining;
    }

    private static Optional<Argument> findByKeyword(List<Argument> arguments, String word) {
        return arguments.stream()
                .filter(argument -> argument.listKeywords().anyMatch(word::equalsIgnoreCase))
                .findFirst();
    }

    /** Counts the arguments up to and including the first required one. */
    private static int countReachable(List<Argument> arguments) {
        return (int)
                Math.min(
                        arguments.stream().takeWhile(Argument::isOptional).count() + 1,
                        arguments.size());
    }
}
