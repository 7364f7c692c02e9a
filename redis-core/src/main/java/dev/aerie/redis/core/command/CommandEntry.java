package dev.aerie.redis.core.command;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.KeySpec;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The runtime entry of a command: its declaration, its subcommands and its statistics. */
public final class CommandEntry {
    /** Keys at fixed indexes: every {@code step}th up to {@code last}, from the end if negative. */
    public record KeyPositions(int first, int last, int step) {
        private static final KeyPositions NONE = new KeyPositions(Integer.MAX_VALUE, 0, 1);

        private static KeyPositions of(Command command) {
            KeySpec spec = command.keySpecs().isEmpty() ? null : command.keySpecs().getFirst();
            if (spec != null
                    && spec.start() instanceof KeySpec.AtIndex(int first)
                    && spec.extent() instanceof KeySpec.Range(int last, int step, _)) {
                return new KeyPositions(first, last < 0 ? last : first + last, step);
            }
            return NONE;
        }
    }

    /** Computes the flags of one call, where they depend on its arguments. */
    @FunctionalInterface
    public interface CallFlags {
        boolean has(Call call, Flag flag);
    }

    private final Command command;
    private final int id;
    private final @Nullable CommandEntry container;
    private final Handler handler;
    private final int arity;
    private final int flagBits;
    private final int internalFlagBits;
    private final boolean quick;
    private final boolean selfContained;
    private final KeyPositions prefetchKeys;
    private final CommandStats stats = new CommandStats();
    private final NameTable subcommands = new NameTable();
    private final Set<String> aclCategories = new LinkedHashSet<>();
    private boolean hasSubcommands;
    private @Nullable CallFlags callFlags;

    CommandEntry(
            Command command,
            int id,
            @Nullable CommandEntry container,
            Set<InternalFlag> internalFlags) {
        this.command = command;
        this.id = id;
        this.container = container;
        Handler declared = command.handler();
        handler =
                declared != null
                        ? declared
                        : (_, _, _) -> {
                            throw Errors.wrongArity(command);
                        };
        arity = command.arity();
        command.categories()
                .forEach(category -> aclCategories.add(AclCategories.getName(category)));
        prefetchKeys = KeyPositions.of(command);
        flagBits = command.flags().stream().mapToInt(flag -> 1 << flag.ordinal()).sum();
        boolean hasUnknownKeys =
                command.keySpecs().stream()
                        .anyMatch(spec -> spec.start() instanceof KeySpec.Unknown);
        internalFlagBits =
                internalFlags.stream().mapToInt(InternalFlag::getMask).sum()
                        | (container == null ? 0 : container.internalFlagBits)
                        | (hasUnknownKeys ? InternalFlag.HAS_UNKNOWN_KEYS.getMask() : 0);
        // SET and similar commands lack FAST only because Redis may have to free a large value.
        quick =
                !has(Flag.BLOCKING)
                        && (has(Flag.FAST)
                                || (has(Flag.WRITE)
                                        && command.categories().contains(Category.STRING)));
        selfContained =
                quick
                        || (!has(Flag.BLOCKING)
                                && (has(Flag.READONLY) || has(Flag.WRITE))
                                && !command.keySpecs().isEmpty()
                                && command.docs().module().isEmpty()
                                && !command.categories().contains(Category.SCRIPTING)
                                && !command.categories().contains(Category.DANGEROUS));
    }

    public Command command() {
        return command;
    }

    /** The declared name, which for a subcommand is {@code container|subcommand}. */
    public String name() {
        return command.name();
    }

    /** A dense number that no other command or subcommand of this server has. */
    public int id() {
        return id;
    }

    public @Nullable CommandEntry container() {
        return container;
    }

    public Collection<CommandEntry> subcommands() {
        return subcommands.values();
    }

    /** The lower-case names of its ACL categories: the declared ones, then its module's. */
    public Set<String> aclCategories() {
        return Collections.unmodifiableSet(aclCategories);
    }

    /** Adds a module's category. ACL rules must not have been applied to this command yet. */
    public void addAclCategory(String name) {
        aclCategories.add(name);
    }

    public Handler handler() {
        return handler;
    }

    public CommandStats getStats() {
        return stats;
    }

    public boolean has(Flag flag) {
        return (flagBits & (1 << flag.ordinal())) != 0;
    }

    public boolean has(InternalFlag flag) {
        return (internalFlagBits & flag.getMask()) != 0;
    }

    public @Nullable CallFlags callFlags() {
        return callFlags;
    }

    void setCallFlags(CallFlags flags) {
        callFlags = flags;
    }

    public boolean acceptsArgumentCount(int argumentCount) {
        return arity >= 0 ? argumentCount == arity : argumentCount >= -arity;
    }

    /** Whether the command always takes so little time that a run of it is timed as a whole. */
    public boolean isQuick() {
        return quick;
    }

    /**
     * Whether the command is quick, or only accesses its keys: it neither blocks nor calls others.
     */
    public boolean isSelfContained() {
        return selfContained;
    }

    /** Returns the indexes of the keys to prefetch for a call. */
    public KeyPositions getPrefetchKeys() {
        return prefetchKeys;
    }

    public boolean hasSubcommands() {
        return hasSubcommands;
    }

    NameTable getSubcommandTable() {
        return subcommands;
    }

    void addSubcommand(String name, CommandEntry subcommand) {
        subcommands.put(name, subcommand);
        hasSubcommands = true;
    }
}
