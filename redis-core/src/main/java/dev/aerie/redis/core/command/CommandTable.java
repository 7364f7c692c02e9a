package dev.aerie.redis.core.command;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.config.Directive;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The command table: registration, lookup by name, and {@code rename-command}. */
public final class CommandTable {
    private static final Set<Category> INHERITED_BY_HELP =
            Set.of(Category.KEYSPACE, Category.STREAM, Category.CONNECTION, Category.SCRIPTING);

    private final NameTable topLevel = new NameTable();
    private final List<CommandEntry> declaredEntries = new ArrayList<>();

    /** ACL rules and replayed commands use the declared name, even if the command is renamed. */
    private final NameTable byDeclaredName = new NameTable();

    private int nextId;

    public CommandTable() {}

    /**
     * Adds commands. A container comes before its subcommands, and gets a HELP that lists them
     * unless the first of them is its own HELP.
     */
    public void add(Command... commands) {
        for (Command command : commands) {
            add(command, Set.of());
        }
    }

    /** Adds {@code command} with internal flags. */
    public void add(Command command, InternalFlag flag, InternalFlag... moreFlags) {
        add(command, EnumSet.of(flag, moreFlags));
    }

    private void add(Command command, Set<InternalFlag> flags) {
        int separatorIndex = command.name().indexOf('|');
        if (separatorIndex < 0) {
            if (find(command.name()) != null || findDeclared(command.name()) != null) {
                throw new IllegalArgumentException(
                        "There is a command named '" + command.name() + "' already");
            }
            CommandEntry entry = register(command, null, flags);
            if (!command.has(Flag.INTERNAL)) {
                topLevel.put(command.name(), entry);
            }
            byDeclaredName.put(command.name(), entry);
            return;
        }
        CommandEntry container = topLevel.get(command.name().substring(0, separatorIndex));
        if (container == null) {
            throw new IllegalArgumentException(
                    "'" + command.name() + "' comes before its container");
        }
        if (!container.hasSubcommands() && !command.name().endsWith("|help")) {
            container.addSubcommand(
                    "help", register(createHelpCommand(container, command), container, Set.of()));
        }
        container.addSubcommand(
                command.name().substring(separatorIndex + 1), register(command, container, flags));
    }

    /** Makes {@code flags} compute the flags of each call of the commands {@code names}. */
    public void setCallFlags(CommandEntry.CallFlags flags, String... names) {
        for (String name : names) {
            Objects.requireNonNull(find(name)).setCallFlags(flags);
        }
    }

    /** Removes a command and its subcommands. Their ids are not used again. */
    public void remove(CommandEntry command) {
        topLevel.removeEntry(command);
        byDeclaredName.remove(command.name());
        declaredEntries.removeIf(entry -> entry == command || entry.container() == command);
    }

    /** Returns an entry for {@code command} that no client can look up. */
    public CommandEntry createUnlisted(Command command) {
        return new CommandEntry(command, nextId++, null, Set.of());
    }

    private CommandEntry register(
            Command command, @Nullable CommandEntry container, Set<InternalFlag> flags) {
        var entry = new CommandEntry(command, nextId++, container, flags);
        declaredEntries.add(entry);

        return entry;
    }

    /**
     * Applies one {@code rename-command} directive, and returns its command. An empty new name
     * disables the command.
     */
    CommandEntry rename(Directive directive) {
        if (directive.arguments().size() != 2) {
            throw directive.createError("wrong number of arguments");
        }
        String name = directive.arguments().getFirst();
        String newName = directive.arguments().getLast();
        CommandEntry entry = topLevel.get(name);
        if (entry == null) {
            throw directive.createError("No such command in rename-command");
        }
        if (find(newName) != null && !name.equalsIgnoreCase(newName)) {
            throw directive.createError("Target command name already exists");
        }
        topLevel.remove(name);
        if (!newName.isEmpty()) {
            topLevel.put(newName, entry);
        }
        return entry;
    }

    /** The commands that clients can call, without their subcommands. */
    public Collection<CommandEntry> all() {
        return topLevel.values();
    }

    /** Every command and subcommand that was declared, in the order of their ids. */
    public List<CommandEntry> declared() {
        return Collections.unmodifiableList(declaredEntries);
    }

    /** Finds {@code name} or {@code container|subcommand}, in any letter case. */
    public @Nullable CommandEntry find(String fullName) {
        return find(topLevel, fullName);
    }

    /** As {@link #find(String)}, by the name that it had before any renaming. */
    public @Nullable CommandEntry findDeclared(String fullName) {
        return find(byDeclaredName, fullName);
    }

    private static @Nullable CommandEntry find(NameTable names, String fullName) {
        int separatorIndex = fullName.indexOf('|');
        CommandEntry entry =
                names.get(separatorIndex < 0 ? fullName : fullName.substring(0, separatorIndex));
        return entry == null || separatorIndex < 0
                ? entry
                : entry.getSubcommandTable().get(fullName.substring(separatorIndex + 1));
    }

    /** The command or subcommand that the arguments call, or null if there is none. */
    public @Nullable CommandEntry resolve(Args args) {
        return resolveSubcommand(topLevel.find(args.arg(0)), args);
    }

    /** As {@link #resolve}, but also finds a renamed command by its declared name. */
    public @Nullable CommandEntry resolveReplayed(Args args) {
        CommandEntry entry = resolve(args);
        return entry != null ? entry : resolveSubcommand(byDeclaredName.find(args.arg(0)), args);
    }

    /** Returns the top-level command that was declared as {@code name}, without allocating. */
    public @Nullable CommandEntry findDeclared(Bytes name) {
        return byDeclaredName.find(name);
    }

    /** Returns the command {@code name} if it has {@link Flag#INTERNAL}. */
    public @Nullable CommandEntry findInternal(Bytes name) {
        CommandEntry entry = findDeclared(name);
        return entry != null && entry.has(Flag.INTERNAL) ? entry : null;
    }

    private static @Nullable CommandEntry resolveSubcommand(
            @Nullable CommandEntry entry, Args args) {
        return entry != null && entry.hasSubcommands() && args.count() > 1
                ? entry.getSubcommandTable().find(args.arg(1))
                : entry;
    }

    private static Command createHelpCommand(CommandEntry container, Command sibling) {
        return Command.named(container.name() + "|help")
                .arity(2)
                .since(container.command().docs().since())
                .group(sibling.docs().group())
                .summary("Lists the subcommands.")
                .flags(Flag.LOADING, Flag.STALE)
                .acl(
                        sibling.categories().stream()
                                .filter(INHERITED_BY_HELP::contains)
                                .toArray(Category[]::new))
                .handler((_, _, reply) -> writeHelp(container, reply));
    }

    private static void writeHelp(CommandEntry container, Reply reply) {
        reply.array(1 + 2L * container.subcommands().size());
        reply.status(
                container.name().toUpperCase(Locale.ROOT)
                        + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
        for (CommandEntry subcommand : container.subcommands()) {
            Command.Docs docs = subcommand.command().docs();
            String name =
                    subcommand
                            .name()
                            .substring(container.name().length() + 1)
                            .toUpperCase(Locale.ROOT);
            reply.status((name + " " + docs.syntax().replaceAll(":[a-z-]+", "")).strip());
            reply.status("    " + docs.summary());
        }
    }
}
