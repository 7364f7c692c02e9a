package dev.aerie.redis.api;

import dev.aerie.redis.api.KeySpec.AtIndex;
import dev.aerie.redis.api.KeySpec.Counted;
import dev.aerie.redis.api.KeySpec.Range;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Command}. {@link #handler} or {@link #container} completes it. */
public final class CommandBuilder {
    private final String name;
    private final Set<Flag> flags = EnumSet.noneOf(Flag.class);
    private final Set<Category> categories = EnumSet.noneOf(Category.class);
    private final List<KeySpec> keySpecs = new ArrayList<>();
    private int arity = -1;
    private List<String> tips = List.of();
    private String summary = "";
    private String since = "";
    private String group = "";
    private String complexity = "";
    private String syntax = "";
    private String deprecatedSince = "";
    private String replacedBy = "";
    private @Nullable KeyFinder keyFinder;
    private Command.@Nullable Members members;
    private Command.@Nullable Seek seek;
    private @Nullable KeyEvent event;

    CommandBuilder(String name) {
        this.name = name.toLowerCase(Locale.ROOT);
    }

    /** Sets the argument count, including the name; a negative {@code count} is a minimum. */
    public CommandBuilder arity(int count) {
        arity = count;
        return this;
    }

    public CommandBuilder flags(Flag... added) {
        flags.addAll(List.of(added));
        return this;
    }

    /** ACL categories, beyond those that follow from the flags. */
    public CommandBuilder acl(Category... added) {
        categories.addAll(List.of(added));
        return this;
    }

    /** One key, at this index. */
    public CommandBuilder key(int index, KeyFlag... keyFlags) {
        return keys(index, index, 1, keyFlags);
    }

    /** Every {@code step}th argument up to {@code last}, where -1 is the last argument. */
    public CommandBuilder keys(int first, int last, int step, KeyFlag... keyFlags) {
        return keys(
                KeySpec.of(
                        new AtIndex(first),
                        new Range(last < 0 ? last : last - first, step, 0),
                        keyFlags));
    }

    public CommandBuilder keys(KeySpec spec) {
        keySpecs.add(spec);
        return this;
    }

    /** A count at this index, followed by that many keys. */
    public CommandBuilder countedKeys(int index, KeyFlag... keyFlags) {
        return keys(KeySpec.of(new AtIndex(index), new Counted(), keyFlags));
    }

    /** For a command whose key specs cannot give every key, or its exact flags. */
    public CommandBuilder keyFinder(KeyFinder finder) {
        keyFinder = finder;
        return this;
    }

    /** Declares the argument that is looked up in the first key, so that it can be prefetched. */
    public CommandBuilder member(int index) {
        return members(index, 0);
    }

    /** As {@link #member}, for every {@code step}th argument from {@code first} on. */
    public CommandBuilder members(int first, int step) {
        members = new Command.Members(first, step);
        return this;
    }

    /**
     * Declares the score at which a call searches the sorted set in its first key, for prefetching.
     */
    public CommandBuilder seeksScore(int index) {
        seek = new Command.Seek(index, true, "");
        return this;
    }

    /**
     * As {@link #seeksScore}, for an argument that is a rank unless {@code scoreKeyword} follows.
     */
    public CommandBuilder seeksRank(int index, String scoreKeyword) {
        seek = new Command.Seek(index, false, scoreKeyword);
        return this;
    }

    /** The event of each key that the command changes without announcing another. */
    public CommandBuilder notifies(KeyEvent keyEvent) {
        event = keyEvent;
        return this;
    }

    /** Hints for proxies and cluster clients, such as {@code nondeterministic_output}. */
    public CommandBuilder tips(String... hints) {
        tips = List.of(hints);
        return this;
    }

    public CommandBuilder summary(String sentence) {
        summary = sentence;
        return this;
    }

    /** Sets the version that introduced the command. */
    public CommandBuilder since(String version) {
        since = version;
        return this;
    }

    /** The manual's group, where the ACL categories do not imply the right one. */
    public CommandBuilder group(String groupName) {
        group = groupName;
        return this;
    }

    public CommandBuilder complexity(String order) {
        complexity = order;
        return this;
    }

    /**
     * The arguments after the name, such as {@code key value [NX|XX] [EX seconds:integer]}.
     *
     * <p>Upper-case words, and anything in single quotes, are tokens. Other words are arguments,
     * with a type after a colon: {@code key}, {@code integer}, {@code double}, {@code pattern},
     * {@code unix-time} or, by default, {@code string}; one named {@code key} is a key. {@code [ ]}
     * is optional, {@code ( )} groups, {@code |} separates choices, and {@code ...} repeats the
     * word or group that it follows.
     */
    public CommandBuilder syntax(String arguments) {
        syntax = arguments;
        return this;
    }

    public CommandBuilder deprecated(String version, String successor) {
        deprecatedSince = version;
        replacedBy = successor;
        return this;
    }

    public Command handler(Handler handler) {
        return build(handler);
    }

    /**
     * Ends the declaration of a command that only holds subcommands. HELP is added to them. The
     * arity is -2 unless {@link #arity} has set a fixed one.
     */
    public Command container() {
        arity = arity > 0 ? arity : -2;
        return build(null);
    }

    private Command build(@Nullable Handler handler) {
        List<KeySpec> specs = List.copyOf(keySpecs);
        return new Command(
                name,
                arity,
                Collections.unmodifiableSet(EnumSet.copyOf(flags)),
                Collections.unmodifiableSet(collectCategories()),
                specs,
                keyFinder != null ? keyFinder : (args, found) -> findAllKeys(specs, args, found),
                members,
                seek,
                tips,
                new Command.Docs(
                        summary,
                        since,
                        group.isEmpty() ? getImpliedGroup() : group,
                        complexity,
                        syntax,
                        deprecatedSince,
                        replacedBy,
                        ""),
                event,
                handler);
    }

    private static boolean findAllKeys(List<KeySpec> specs, Args args, KeyFinder.Found found) {
        for (int i = 0; i < specs.size(); i++) {
            if (!specs.get(i).findKeys(args, found)) {
                return false;
            }
        }
        return true;
    }

    private Set<Category> collectCategories() {
        Set<Category> all = EnumSet.copyOf(categories);
        for (Flag flag : flags) {
            switch (flag) {
                case WRITE -> all.add(Category.WRITE);
                case READONLY -> {
                    if (!categories.contains(Category.SCRIPTING)) {
                        all.add(Category.READ);
                    }
                }
                case ADMIN -> all.addAll(List.of(Category.ADMIN, Category.DANGEROUS));
                case PUBSUB -> all.add(Category.PUBSUB);
                case BLOCKING -> all.add(Category.BLOCKING);
                case FAST -> all.add(Category.FAST);
                default -> {}
            }
        }
        if (!all.contains(Category.FAST)) {
            all.add(Category.SLOW);
        }
        return all;
    }

    private String getImpliedGroup() {
        for (Category category : collectCategories()) {
            switch (category) {
                case KEYSPACE -> {
                    return "generic";
                }
                case SORTEDSET -> {
                    return "sorted-set";
                }
                case TRANSACTION -> {
                    return "transactions";
                }
                case READ, WRITE, ADMIN, FAST, SLOW, BLOCKING, DANGEROUS -> {}
                default -> {
                    return category.name().toLowerCase(Locale.ROOT);
                }
            }
        }
        return "server";
    }
}
