package dev.aerie.redis.api;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A command's one declaration, which feeds dispatch, ACL, routing, COMMAND and the manual.
 *
 * {@snippet :
 * Command.named("incrby").arity(3).since("1.0.0")
 *         .summary("Adds an amount to the integer held at a key.")
 *         .syntax("key increment:integer")
 *         .flags(WRITE, DENYOOM, FAST).acl(Category.STRING)
 *         .key(1, RW, ACCESS, UPDATE).notifies(KeyEvent.string("incrby"))
 *         .handler(Counters::incrBy);
 * }
 *
 * @param name in lower case; a subcommand's is {@code container|subcommand}
 * @param arity the number of arguments with the name; if negative, the least number
 * @param keyFinder finds the keys, by default from the key specs
 * @param members which arguments name members of the first key, if any
 * @param seek which argument is a position in the first key, if any
 * @param event what a changed key announces, unless the handler announces something else
 * @param handler null for a container that does nothing without a subcommand
 */
public record Command(
        String name,
        int arity,
        Set<Flag> flags,
        Set<Category> categories,
        List<KeySpec> keySpecs,
        KeyFinder keyFinder,
        @Nullable Members members,
        @Nullable Seek seek,
        List<String> tips,
        Docs docs,
        @Nullable KeyEvent event,
        @Nullable Handler handler) {

    /** The metadata for COMMAND DOCS and HELP. Fields that do not apply are empty. */
    public record Docs(
            String summary,
            String since,
            String group,
            String complexity,
            String syntax,
            String deprecatedSince,
            String replacedBy,
            String module) {}

    /** Every {@code step}th argument from {@code first} on; with a step of 0, only that one. */
    public record Members(int first, int step) {}

    /**
     * The argument at {@code index} is where the call starts in a sorted set.
     *
     * @param scoreKeyword the option that makes a rank a score, or an empty string
     */
    public record Seek(int index, boolean isScore, String scoreKeyword) {}

    public static CommandBuilder named(String name) {
        return new CommandBuilder(name);
    }

    /** Returns a copy that belongs to {@code module} and has the handler {@code replacement}. */
    public Command inModule(String module, @Nullable Handler replacement) {
        var listed =
                new Docs(
                        docs.summary,
                        docs.since,
                        "module",
                        docs.complexity,
                        docs.syntax,
                        docs.deprecatedSince,
                        docs.replacedBy,
                        module);
        return new Command(
                name,
                arity,
                flags,
                categories,
                keySpecs,
                keyFinder,
                members,
                seek,
                tips,
                listed,
                event,
                replacement);
    }

    public boolean has(Flag flag) {
        return flags.contains(flag);
    }

    public boolean accepts(int argumentCount) {
        return arity >= 0 ? argumentCount == arity : argumentCount >= -arity;
    }
}
