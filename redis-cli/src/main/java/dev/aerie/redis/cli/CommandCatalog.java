package dev.aerie.redis.cli;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The server's commands, from COMMAND DOCS, for completion, hints and help. */
final class CommandCatalog {
    static final CommandCatalog EMPTY = new CommandCatalog(ServerReply.NULL);

    /** By upper-case name, such as {@code GET} or {@code CONFIG GET}. */
    private final NavigableMap<String, Map<String, ServerReply>> docsByName = new TreeMap<>();

    private CommandCatalog(ServerReply docs) {
        addCommands(docs);
    }

    /** The catalog is empty if the server rejects the request, or would only queue it. */
    static CommandCatalog load(Session session) throws IOException {
        return session.isInTransaction()
                ? EMPTY
                : new CommandCatalog(session.call(Session.toCommand("COMMAND", "DOCS")));
    }

    private void addCommands(ServerReply commands) {
        commands.toMap()
                .forEach((name, reply) -> {
                    Map<String, ServerReply> docs = reply.toMap();
                    docsByName.put(toName(List.of(name)).replace('|', ' '), docs);
                    addCommands(docs.getOrDefault("subcommands", ServerReply.NULL));
                });
    }

    boolean isEmpty() {
        return docsByName.isEmpty();
    }

    /** Returns the commands, subcommands or keywords that may follow {@code words}. */
    List<String> listCompletions(List<String> words) {
        if (!words.isEmpty() && words.getFirst().equalsIgnoreCase("help")) {
            return listNamesAfter(words.subList(1, words.size()));
        }
        List<String> names = listNamesAfter(words);
        return names.isEmpty()
                ? Argument.listKeywords(getRemainingArguments(words)).distinct().toList()
                : names;
    }

    /** Returns the syntax of the arguments that may follow {@code words}. */
    String formatHint(List<String> words) {
        return Argument.formatList(getRemainingArguments(words));
    }

    /** Describes the command {@code topic} and its subcommands, or the group {@code @name}. */
    String formatHelp(List<String> topic) {
        if (isEmpty()) {
            return "The server has not answered COMMAND DOCS. Authenticate, or end the transaction.";
        }
        String requested = toName(topic);
        String text =
                docsByName.entrySet().stream()
                        .filter(entry ->
                                (entry.getKey() + " ").startsWith(requested + " ")
                                        || requested.equalsIgnoreCase(
                                                "@" + Argument.getText(entry.getValue(), "group")))
                        .map(entry ->
                                "\n  %s\n  summary: %s\n  since: %s\n  group: %s\n"
                                        .formatted(
                                                (entry.getKey()
                                                                + " "
                                                                + Argument.formatList(
                                                                        Argument.parseList(
                                                                                entry.getValue())))
                                                        .strip(),
                                                Argument.getText(entry.getValue(), "summary"),
                                                Argument.getText(entry.getValue(), "since"),
                                                Argument.getText(entry.getValue(), "group")))
                        .collect(Collectors.joining());
        return text.isEmpty()
                ? "Try \"help COMMAND\", \"quit\", or \"help\" with one of:\n"
                        + docsByName.values().stream()
                                .map(docs -> "@" + Argument.getText(docs, "group"))
                                .distinct()
                                .sorted()
                                .collect(Collectors.joining(" "))
                : text;
    }

    private List<String> listNamesAfter(List<String> words) {
        String prefix = words.isEmpty() ? "" : toName(words) + " ";
        return docsByName.keySet().stream()
                .filter(name -> name.startsWith(prefix) && name.indexOf(' ', prefix.length()) < 0)
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    private List<Argument> getRemainingArguments(List<String> words) {
        for (int nameLength = Math.min(words.size(), 2); nameLength > 0; nameLength--) {
            Map<String, ServerReply> docs = docsByName.get(toName(words.subList(0, nameLength)));
            if (docs != null) {
                List<Argument> remaining = Argument.parseList(docs);
                for (String word : words.subList(nameLength, words.size())) {
                    remaining = Argument.consume(remaining, word);
                }
                return remaining;
            }
        }
        return List.of();
    }

    private static String toName(List<String> words) {
        return String.join(" ", words).toUpperCase(Locale.ROOT);
    }
}
