package dev.aerie.redis.core.acl;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.command.CommandTable;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * The passwords, flags and selectors of a user. Rules are applied to a copy, which then replaces
 * the user's permissions, so an invalid rule changes nothing.
 */
public final class AclPermissions {
    private final Passwords passwords;

    /** The first is the user's own; the others were given in parentheses. */
    private final List<AclSelector> selectors = new ArrayList<>();

    private boolean enabled;
    private boolean skipsSanitizing;

    private AclPermissions(Passwords passwords) {
        this.passwords = passwords;
    }

    /** Returns the permissions of a new user, who can neither authenticate nor run a command. */
    public static AclPermissions createEmpty(boolean allChannels) {
        var permissions = new AclPermissions(new Passwords());
        permissions.selectors.add(AclSelector.createEmpty(allChannels));
        return permissions;
    }

    public AclPermissions copy() {
        var copy = new AclPermissions(passwords.copy());
        selectors.forEach(selector -> copy.selectors.add(selector.copy()));
        copy.enabled = enabled;
        copy.skipsSanitizing = skipsSanitizing;
        return copy;
    }

    /** Applies one rule. A selector that it makes starts with all channels or with none. */
    public void applyRule(String rule, CommandTable table, boolean allChannels) {
        switch (RuleSyntax.toLowerCase(rule)) {
            case "" -> {}
            case "on" -> enabled = true;
            case "off" -> enabled = false;
            case "skip-sanitize-payload" -> skipsSanitizing = true;
            case "sanitize-payload" -> skipsSanitizing = false;
            case "nopass" -> passwords.reset(true);
            case "resetpass" -> passwords.reset(false);
            case "clearselectors" -> selectors.subList(1, selectors.size()).clear();
            case "reset" -> {
                enabled = false;
                skipsSanitizing = false;
                passwords.reset(false);
                selectors.clear();
                selectors.add(AclSelector.createEmpty(allChannels));
            }
            default -> applyValueRule(rule, table, allChannels);
        }
    }

    private void applyValueRule(String rule, CommandTable table, boolean allChannels) {
        String value = rule.substring(1);
        switch (rule.charAt(0)) {
            case '>' -> passwords.add(Passwords.hash(Bytes.ofLatin1(value)));
            case '<' -> passwords.remove(Passwords.hash(Bytes.ofLatin1(value)));
            case '#' -> passwords.add(value);
            case '!' -> passwords.remove(value);
            case '(' -> {
                var selector = AclSelector.createEmpty(allChannels);
                for (String inner : RuleSyntax.splitWords(value.substring(0, value.length() - 1))) {
                    selector.applyRule(inner, table);
                }
                selectors.add(selector);
            }
            default -> selectors.getFirst().applyRule(rule, table);
        }
    }

    public Passwords getPasswords() {
        return passwords;
    }

    public List<AclSelector> getSelectors() {
        return selectors;
    }

    public boolean isEnabled() {
        return enabled;
    }

    public boolean allowsEverything() {
        return selectors.stream().anyMatch(AclSelector::allowsEverything);
    }

    public boolean allowsChannel(Bytes channel, boolean isPattern) {
        return selectors.stream().anyMatch(selector -> selector.allowsChannel(channel, isPattern));
    }

    public List<String> getFlags() {
        String state = enabled ? "on" : "off";
        String payloads = skipsSanitizing ? "skip-sanitize-payload" : "sanitize-payload";
        return passwords.acceptsAny()
                ? List.of(state, "nopass", payloads)
                : List.of(state, payloads);
    }

    /** Returns the rules that give a new user these permissions. */
    public String format() {
        var rules = new StringJoiner(" ");
        getFlags().forEach(rules::add);
        passwords.getHashes().forEach(hash -> rules.add("#" + hash));
        rules.add(selectors.getFirst().format());
        selectors.stream().skip(1).forEach(selector -> rules.add("(" + selector.format() + ")"));
        return rules.toString();
    }
}
