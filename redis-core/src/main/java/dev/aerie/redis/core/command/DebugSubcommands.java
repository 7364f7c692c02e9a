package dev.aerie.redis.core.command;

import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The subcommands of DEBUG. Each part of the server adds its own. */
public final class DebugSubcommands {
    /** One subcommand, with the parameters of {@link #add}. */
    public record Subcommand(String usage, int arity, String summary, Handler handler) {
        public boolean acceptsArgumentCount(int count) {
            return arity >= 0 ? count == arity : count >= -arity;
        }
    }

    private final Map<String, Subcommand> subcommands = new TreeMap<>();
    private final List<Function<Value, String>> objectFields = new ArrayList<>();

    /**
     * Adds a subcommand.
     *
     * @param usage its name in capitals, and then its arguments as HELP shows them
     * @param arity as for a command, counting DEBUG and the name
     */
    public void add(String usage, int arity, String summary, Handler handler) {
        subcommands.put(usage.split(" ", 2)[0], new Subcommand(usage, arity, summary, handler));
    }

    /** Returns the subcommand {@code name}, in any letter case. */
    public @Nullable Subcommand find(String name) {
        return subcommands.get(name.toUpperCase(Locale.ROOT));
    }

    /** Returns the subcommands, sorted by name. */
    public Collection<Subcommand> getAll() {
        return subcommands.values();
    }

    /** Adds a {@code name:value} field to DEBUG OBJECT. */
    public void addObjectField(Function<Value, String> field) {
        objectFields.add(field);
    }

    /** Returns the added fields of {@code value}, each after a space. */
    public String formatObjectFields(Value value) {
        return objectFields.stream()
                .map(field -> " " + field.apply(value))
                .collect(Collectors.joining());
    }
}
