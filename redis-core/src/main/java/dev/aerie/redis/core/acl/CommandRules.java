package dev.aerie.redis.core.acl;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.command.AclCategories;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The command rules of a selector. They are kept as given, and evaluated for a command at its first
 * call, so they also apply to commands that are registered later.
 */
public final class CommandRules {
    public static final String UNKNOWN = "Unknown command or category name in ACL";

    /** The cached result of the rules for one command. */
    private record Decision(CommandEntry entry, boolean allowed, List<String> firstArguments) {}

    /** Whether each {@code @category}, {@code command} or {@code command|word} is allowed. */
    private final Map<String, Boolean> rules = new LinkedHashMap<>();

    private boolean allowsOthers;
    private @Nullable Decision[] decisions = new Decision[0];

    /** Only a fresh copy may be changed, since decisions are never invalidated. */
    CommandRules copy() {
        var copy = new CommandRules();
        copy.rules.putAll(rules);
        copy.allowsOthers = allowsOthers;
        return copy;
    }

    /** Adds a rule. Commands go by their declared names, whatever they have been renamed to. */
    void add(boolean allow, String subject, CommandTable commands) {
        if (subject.equals("@all")) {
            rules.clear();
            allowsOthers = allow;
            return;
        }
        boolean known =
                subject.startsWith("@")
                        ? AclCategories.exists(subject.substring(1), commands)
                        : commands.findDeclared(subject) != null;
        if (known) {
            rules.keySet().removeIf(earlier -> earlier.startsWith(subject + "|"));
        } else {
            checkFirstArgument(allow, subject, commands);
        }
        rules.remove(subject);
        rules.put(subject, allow);
    }

    private static void checkFirstArgument(boolean allow, String subject, CommandTable commands) {
        int separatorIndex = subject.lastIndexOf('|');
        CommandEntry entry =
                allow && separatorIndex >= 0
                        ? commands.findDeclared(subject.substring(0, separatorIndex))
                        : null;
        if (entry == null) {
            throw new RuleException(UNKNOWN);
        }
        if (entry.container() != null) {
            throw new RuleException("Allowing first-arg of a subcommand is not supported");
        }
        if (subject.endsWith("|") || !RuleSyntax.isOneWord(subject)) {
            throw RuleException.syntax();
        }
        if (entry.hasSubcommands()) {
            throw new RuleException(UNKNOWN);
        }
    }

    boolean allowsEverything() {
        return allowsOthers && !rules.containsValue(false);
    }

    public boolean allows(CommandEntry entry, Args args) {
        Decision decision = entry.id() < decisions.length ? decisions[entry.id()] : null;
        if (decision == null || decision.entry != entry) {
            decision = evaluateRules(entry);
            decisions = Arrays.copyOf(decisions, Math.max(decisions.length, entry.id() + 1));
            decisions[entry.id()] = decision;
        }
        if (decision.allowed) {
            return true;
        }
        for (int i = 0; i < decision.firstArguments.size(); i++) {
            if (args.is(1, decision.firstArguments.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** The last rule that covers the command decides. */
    private Decision evaluateRules(CommandEntry entry) {
        boolean allowed = allowsOthers;
        List<String> firstArguments = new ArrayList<>();
        for (Map.Entry<String, Boolean> rule : rules.entrySet()) {
            String subject = rule.getKey();
            if (covers(subject, entry)) {
                allowed = rule.getValue();
                firstArguments.clear();
            } else if (rule.getValue()
                    && !entry.hasSubcommands()
                    && subject.startsWith(entry.name() + "|")) {
                firstArguments.add(
                        RuleSyntax.toUpperCase(subject.substring(entry.name().length() + 1)));
            }
        }
        // AUTH, HELLO, RESET and QUIT cannot be denied.
        return new Decision(entry, allowed || entry.has(Flag.NO_AUTH), firstArguments);
    }

    private static boolean covers(String subject, CommandEntry entry) {
        if (subject.startsWith("@")) {
            return entry.aclCategories().contains(subject.substring(1));
        }
        return entry.name().equals(subject) || entry.name().startsWith(subject + "|");
    }

    public String format() {
        var text = new StringJoiner(" ").add(allowsOthers ? "+@all" : "-@all");
        rules.forEach((subject, allow) -> text.add((allow ? "+" : "-") + subject));
        return text.toString();
    }
}
