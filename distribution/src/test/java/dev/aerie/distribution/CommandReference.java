package dev.aerie.distribution;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.aerie.redis.testkit.CommandDoc;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes the manual's tables of commands, one for each group. */
final class CommandReference {
    private CommandReference() {}

    static String of(List<CommandDoc> commands) {
        var rows =
                commands.stream()
                        .filter(CommandReference::isListed)
                        .collect(
                                groupingBy(
                                        command -> command.text("group"),
                                        TreeMap::new,
                                        mapping(CommandReference::formatRow, joining())));
        var page =
                new StringBuilder(
                        rows.keySet().stream()
                                .map(group -> "[%s](#%1$s)".formatted(group))
                                .collect(joining(", ", "Groups: ", ".\n")));
        rows.forEach((group, table) ->
                page.append(
                        "\n## %s\n\n| Command | Does |\n|---|---|\n%s".formatted(group, table)));
        return page.toString();
    }

    /** All but HELP, and the containers that do nothing without a subcommand. */
    private static boolean isListed(CommandDoc command) {
        return !command.name().endsWith("|help")
                && (!command.fields().containsKey("subcommands")
                        || command.name().equals("command"));
    }

    private static String formatRow(CommandDoc command) {
        String name = command.name().toUpperCase(Locale.ROOT).replace('|', ' ');
        String syntax = words(name, join(command.arguments(), " "));
        String successor = command.text("replaced_by");
        return "| `%s` | %s%s |\n"
                .formatted(
                        syntax.replace("|", "\\|"),
                        command.text("summary"),
                        successor.isEmpty() ? "" : " *Replaced by* " + successor + ".");
    }

    private static String join(List<CommandDoc> arguments, String separator) {
        return arguments.stream().map(CommandReference::formatSyntax).collect(joining(separator));
    }

    private static String formatSyntax(CommandDoc argument) {
        String token = argument.text("token");
        boolean isChoice = argument.text("type").equals("oneof");
        boolean bracketsSuffice =
                argument.hasFlag("optional") && !argument.hasFlag("multiple") && token.isEmpty();
        String value =
                switch (argument.text("type")) {
                    case "pure-token" -> "";
                    case "block" -> join(argument.arguments(), " ");
                    case "oneof" -> join(argument.arguments(), "|");
                    default -> argument.name();
                };
        if (isChoice && !bracketsSuffice) {
            value = "(" + value + ")";
        }
        String text;
        if (!argument.hasFlag("multiple")) {
            text = words(token, value);
        } else if (argument.hasFlag("multiple_token") || value.isEmpty()) {
            text = repeated(words(token, value), false);
        } else {
            text = words(token, repeated(value, isChoice));
        }
        return argument.hasFlag("optional") ? "[" + text + "]" : text;
    }

    private static String repeated(String text, boolean isGrouped) {
        return (isGrouped || !text.contains(" ") ? text : "(" + text + ")") + "...";
    }

    private static String words(String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(joining(" "));
    }
}
