package dev.aerie.redis.admin.introspection;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.command.ArgumentSpec;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.SyntaxParser;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Writes COMMAND DOCS. An instance writes one map, whose size it learns as it goes. */
final class CommandDocs {
    private final Reply reply;
    private int pairCount;

    private CommandDocs(Reply reply) {
        this.reply = reply;
        reply.begin();
    }

    static void write(Collection<CommandEntry> entries, Reply reply) {
        reply.map(entries.size());
        for (CommandEntry entry : entries) {
            reply.bulk(entry.name());
            new CommandDocs(reply).writeCommand(entry);
        }
    }

    private void writeCommand(CommandEntry entry) {
        Command.Docs docs = entry.command().docs();
        writeText("summary", docs.summary());
        writeText("since", docs.since());
        writeText("group", docs.group());
        writeText("complexity", docs.complexity());
        writeText("module", docs.module());
        writeStatuses(
                "doc_flags", docs.deprecatedSince().isEmpty() ? List.of() : List.of("deprecated"));
        writeText("deprecated_since", docs.deprecatedSince());
        writeText("replaced_by", docs.replacedBy());
        writeArguments(SyntaxParser.parse(docs.syntax()), new KeyCounter(entry.command()));
        if (!entry.subcommands().isEmpty()) {
            writeKey("subcommands");
            write(entry.subcommands(), reply);
        }
        reply.endMap(pairCount);
    }

    private void writeArgument(ArgumentSpec argument, KeyCounter keys) {
        writeText("name", argument.name());
        writeText("type", argument.type());
        writeText("display_text", argument.children().isEmpty() ? argument.name() : "");
        if (argument.type().equals("key") && keys.specCount > 0) {
            writeKey("key_spec_index");
            reply.integer(keys.nextSpec());
        }
        writeText("token", argument.token());
        List<String> flags = new ArrayList<>();
        if (argument.optional()) {
            flags.add("optional");
        }
        if (argument.multiple()) {
            flags.add("multiple");
        }
        if (argument.repeatsToken()) {
            flags.add("multiple_token");
        }
        writeStatuses("flags", flags);
        writeArguments(argument.children(), keys);
        reply.endMap(pairCount);
    }

    private void writeArguments(List<ArgumentSpec> arguments, KeyCounter keys) {
        if (!arguments.isEmpty()) {
            writeKey("arguments");
            reply.array(arguments.size());
            arguments.forEach(argument -> new CommandDocs(reply).writeArgument(argument, keys));
        }
    }

    private void writeText(String name, String value) {
        if (!value.isEmpty()) {
            writeKey(name);
            reply.bulk(value);
        }
    }

    private void writeStatuses(String name, List<String> values) {
        if (!values.isEmpty()) {
            writeKey(name);
            CommandInfo.writeStatuses(values, reply);
        }
    }

    private void writeKey(String name) {
        pairCount++;
        reply.bulk(name);
    }

    /** Pairs the key arguments with the key specs, in order; the last spec takes the rest. */
    private static final class KeyCounter {
        private final int specCount;
        private int seen;

        KeyCounter(Command command) {
            specCount = command.keySpecs().size();
        }

        int nextSpec() {
            return Math.min(seen++, specCount - 1);
        }
    }
}
