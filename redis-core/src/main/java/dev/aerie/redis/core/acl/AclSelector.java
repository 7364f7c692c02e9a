package dev.aerie.redis.core.acl;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.command.CommandTable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An ACL selector: the commands, keys and channels that one call may combine. */
public record AclSelector(CommandRules commands, AclPatterns keys, AclPatterns channels) {
    static AclSelector createEmpty(boolean allChannels) {
        var selector =
                new AclSelector(new CommandRules(), AclPatterns.ofKeys(), AclPatterns.ofChannels());
        selector.channels.reset(allChannels);
        return selector;
    }

    AclSelector copy() {
        return new AclSelector(commands.copy(), keys.copy(), channels.copy());
    }

    void applyRule(String rule, CommandTable table) {
        String lowerCase = RuleSyntax.toLowerCase(rule);
        switch (lowerCase) {
            case "allkeys", "~*" -> keys.reset(true);
            case "resetkeys" -> keys.reset(false);
            case "allchannels", "&*" -> channels.reset(true);
            case "resetchannels" -> channels.reset(false);
            case "allcommands" -> commands.add(true, "@all", table);
            case "nocommands" -> commands.add(false, "@all", table);
            default -> {
                switch (rule.charAt(0)) {
                    case '~' -> keys.add(rule.substring(1), AclPatterns.READ_WRITE);
                    case '%' -> addKeyPattern(rule);
                    case '&' -> channels.add(rule.substring(1), AclPatterns.READ_WRITE);
                    case '+' -> commands.add(true, lowerCase.substring(1), table);
                    case '-' -> commands.add(false, lowerCase.substring(1), table);
                    default -> throw RuleException.syntax();
                }
            }
        }
    }

    private void addKeyPattern(String rule) {
        String[] parts = rule.split("~", 2);
        int access =
                switch (RuleSyntax.toLowerCase(parts[0])) {
                    case "%r" -> AclPatterns.READ;
                    case "%w" -> AclPatterns.WRITE;
                    case "%rw", "%wr" -> AclPatterns.READ_WRITE;
                    default -> 0;
                };
        if (access == 0 && !keys.matchesAll()) {
            throw RuleException.syntax();
        }
        keys.add(parts.length == 2 ? parts[1] : "", access);
    }

    boolean allowsEverything() {
        return commands.allowsEverything() && keys.matchesAll() && channels.matchesAll();
    }

    /** A pattern can be subscribed to only if the selector has exactly that pattern. */
    public boolean allowsChannel(Bytes channel, boolean isPattern) {
        return isPattern
                ? channels.containsPattern(channel, AclPatterns.READ)
                : channels.allows(channel, AclPatterns.READ);
    }

    /** The rules that make this selector, whatever {@code acl-pubsub-default} is. */
    String format() {
        return Stream.of(
                        keys.format(),
                        channels.matchesAll() ? "" : "resetchannels",
                        channels.format(),
                        commands.format())
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" "));
    }
}
