package dev.aerie.redis.admin.introspection;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** COMMAND and its subcommands, which all answer from the commands' declarations. */
public final class CommandCommands {
    private static final String ANY_ORDER = "nondeterministic_output_order";

    private final CommandTable table;

    private record Key(Bytes name, Set<KeyFlag> flags) {}

    /** The command that GETKEYS is asked about. */
    private record InnerArgs(Args outer) implements Args {
        @Override
        public int count() {
            return outer.count() - 2;
        }

        @Override
        public Bytes arg(int index) {
            return outer.arg(index + 2);
        }
    }

    private CommandCommands(CommandTable table) {
        this.table = table;
    }

    public static void register(CommandTable table) {
        table.add(new CommandCommands(table).createCommands());
    }

    private Command[] createCommands() {
        return new Command[] {
            declare("command", -1, "2.8.13")
                    .summary("Returns the arity, flags and key specs of every command.")
                    .tips(ANY_ORDER)
                    .handler((call, _, reply) -> writeInfo(call, reply)),
            declare("command|count", 2, "2.8.13")
                    .summary("Returns the number of commands.")
                    .handler((_, _, reply) -> reply.integer(table.all().size())),
            declare("command|info", -2, "2.8.13")
                    .summary(
                            "Returns the arity, flags and key specs of the given commands, or of all.")
                    .syntax("[command-name...]")
                    .tips(ANY_ORDER)
                    .handler((call, _, reply) -> writeInfo(call, reply)),
            declare("command|docs", -2, "7.0.0")
                    .summary("Returns the documentation of the given commands, or of all.")
                    .syntax("[command-name...]")
                    .tips(ANY_ORDER)
                    .handler((call, _, reply) -> writeDocs(call, reply)),
            declare("command|list", -2, "7.0.0")
                    .summary("Lists the names of commands and subcommands, optionally filtered.")
                    .syntax(
                            "[FILTERBY (MODULE module-name|ACLCAT category|PATTERN pattern:pattern)]")
                    .tips(ANY_ORDER)
                    .handler((call, _, reply) -> writeList(call, reply)),
            declare("command|getkeys", -3, "2.8.13")
                    .summary("Extracts the keys from a command's arguments.")
                    .syntax("command [arg...]")
                    .handler((call, _, reply) -> getKeys(call, reply)),
            declare("command|getkeysandflags", -3, "7.0.0")
                    .summary("Extracts the keys and their access flags from a command's arguments.")
                    .syntax("command [arg...]")
                    .handler((call, _, reply) -> getKeysAndFlags(call, reply))
        };
    }

    private static CommandBuilder declare(String name, int arity, String since) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .group("server")
                .flags(Flag.LOADING, Flag.STALE)
                .acl(Category.CONNECTION);
    }

    private void writeInfo(Call call, Reply reply) {
        if (call.count() <= 2) {
            reply.array(table.all().size());
            table.all().forEach(entry -> CommandInfo.write(entry, reply));
            return;
        }
        reply.array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            CommandEntry entry = find(call.arg(i));
            if (entry == null) {
                reply.nullValue();
            } else {
                CommandInfo.write(entry, reply);
            }
        }
    }

    private void writeDocs(Call call, Reply reply) {
        List<CommandEntry> named =
                IntStream.range(2, call.count())
                        .mapToObj(i -> find(call.arg(i)))
                        .filter(Objects::nonNull)
                        .toList();
        CommandDocs.write(call.count() == 2 ? table.all() : named, reply);
    }

    private @Nullable CommandEntry find(Bytes name) {
        return table.find(name.toLatin1().toLowerCase(Locale.ROOT));
    }

    private void writeList(Call call, Reply reply) {
        Predicate<CommandEntry> filter = _ -> true;
        for (int i = 2; i < call.count(); i += 3) {
            if (!call.is(i, "FILTERBY") || call.count() - i != 3) {
                throw Errors.syntax();
            }
            filter = parseFilter(call.arg(i + 1), call.arg(i + 2));
        }
        List<CommandEntry> entries =
                table.all().stream()
                        .flatMap(top -> Stream.concat(Stream.of(top), top.subcommands().stream()))
                        .filter(filter)
                        .toList();
        reply.array(entries.size());
        entries.forEach(entry -> reply.bulk(entry.name()));
    }

    private static Predicate<CommandEntry> parseFilter(Bytes filterType, Bytes value) {
        if (filterType.is("PATTERN")) {
            return entry -> Glob.matchesIgnoringCase(value, Bytes.of(entry.name()));
        }
        if (filterType.is("ACLCAT")) {
            return entry ->
                    entry.aclCategories().stream().anyMatch(value.toLatin1()::equalsIgnoreCase);
        }
        if (filterType.is("MODULE")) {
            return entry ->
                    !value.isEmpty()
                            && entry.command().docs().module().equalsIgnoreCase(value.toString());
        }
        throw Errors.syntax();
    }

    private void getKeys(Call call, Reply reply) {
        List<Key> keys = findKeys(new InnerArgs(call));
        reply.array(keys.size());
        keys.forEach(key -> reply.bulk(key.name()));
    }

    private void getKeysAndFlags(Call call, Reply reply) {
        List<Key> keys = findKeys(new InnerArgs(call));
        reply.array(keys.size());
        for (Key key : keys) {
            reply.array(2);
            reply.bulk(key.name());
            CommandInfo.writeKeyFlags(key.flags(), reply);
        }
    }

    private List<Key> findKeys(Args args) {
        CommandEntry entry = table.resolve(args);
        if (entry == null) {
            entry = table.findInternal(args.arg(0));
        }
        if (entry == null) {
            throw Errors.of("Invalid command specified");
        }
        Command command = entry.command();
        if (command.keySpecs().stream().allMatch(spec -> spec.flags().contains(KeyFlag.NOT_KEY))) {
            throw Errors.of("The command has no key arguments");
        }
        if (!command.accepts(args.count())) {
            throw Errors.of("Invalid number of arguments specified for command");
        }
        List<Key> keys = new ArrayList<>();
        boolean wellFormed =
                command.keyFinder()
                        .findKeys(args, (i, flags) -> keys.add(new Key(args.arg(i).copy(), flags)));
        keys.removeIf(key -> !wellFormed || key.flags().contains(KeyFlag.NOT_KEY));
        if (keys.isEmpty() && !command.has(Flag.NO_MANDATORY_KEYS)) {
            throw Errors.of("Invalid arguments specified for command");
        }
        return keys;
    }
}
