package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.core.command.AclCategories;
import dev.aerie.redis.core.command.SyntaxParser;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rejects invalid declarations while a module loads, before they can affect clients. */
final class DeclarationValidator {
    private static final Pattern NAME = Pattern.compile("[\\w.$/+-]{1,128}");
    private static final Pattern CATEGORY = Pattern.compile("[\\w-]{1,128}");

    private DeclarationValidator() {}

    /** Names are written unescaped to status replies, INFO, ACL rules and configuration files. */
    static String checkName(String kind, String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "Invalid %2$s name '%1$s': use letters, digits, '.', '-' and '_'"
                            .formatted(name, kind));
        }
        return name;
    }

    /** {@code earlierNames} are the names of the commands that the module has already added. */
    static void check(Command command, Set<String> earlierNames) {
        String[] parts = command.name().split("\\|", 2);
        Stream.of(parts).forEach(part -> checkName("command", part));
        if (parts.length > 1 && !earlierNames.contains(parts[0])) {
            throw createError(command, "its container must be added first, by the same module");
        }
        if (command.arity() == 0) {
            throw createError(command, "arity must not be 0, since it includes the name");
        }
        for (KeySpec spec : command.keySpecs()) {
            if ((spec.start() instanceof KeySpec.AtIndex(int index) && index < 1)
                    || (spec.extent() instanceof KeySpec.Range range && range.step() < 1)) {
                throw createError(command, "the index and the step of its keys must be at least 1");
            }
        }
        Command.Members members = command.members();
        if (members != null && (members.first() < 1 || members.step() < 0)) {
            throw createError(command, "members needs first >= 1 and step >= 0");
        }
    }

    /**
     * This takes most of a command's installation time, so bundled modules leave it to their tests.
     */
    static void checkSyntax(Command command) {
        try {
            SyntaxParser.check(command.docs().syntax());
        } catch (RuntimeException e) {
            throw createError(command, "invalid syntax: " + e.getMessage());
        }
    }

    /** Returns the name of a module's ACL category in lower case. */
    static String checkCategory(String name) {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        if (!CATEGORY.matcher(name).matches()
                || lowerCase.equals("all")
                || AclCategories.BUILT_IN.contains(lowerCase)) {
            throw new IllegalArgumentException(
                    "The ACL category '%s' is built in, or has characters other than letters, digits, '-' and '_'"
                            .formatted(name));
        }
        return lowerCase;
    }

    /** Settings are looked up in lower case. */
    static void check(Setting<?> setting) {
        if (!checkName("setting", setting.name()).equals(setting.name().toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException(
                    "The setting '" + setting.name() + "' must be in lower case");
        }
    }

    private static IllegalArgumentException createError(Command command, String cause) {
        return new IllegalArgumentException("The command '" + command.name() + "': " + cause);
    }
}
