package dev.aerie.redis.core.command;

import dev.aerie.redis.api.Category;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The names of ACL categories. A module's category exists while a command belongs to it. */
public final class AclCategories {
    public static final List<String> BUILT_IN =
            Stream.of(Category.values()).map(AclCategories::getName).toList();

    private AclCategories() {}

    static String getName(Category category) {
        return category.name().toLowerCase(Locale.ROOT);
    }

    /** Returns the built-in categories, and then those of the modules in {@code commands}. */
    public static Set<String> getNames(CommandTable commands) {
        Set<String> names = new LinkedHashSet<>(BUILT_IN);
        commands.declared().forEach(entry -> names.addAll(entry.aclCategories()));
        return names;
    }

    public static boolean exists(String name, CommandTable commands) {
        return BUILT_IN.contains(name) || getNames(commands).contains(name);
    }
}
