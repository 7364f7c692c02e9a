package dev.aerie.redis.config;

import java.util.List;
import java.util.Locale;

/** One line of a configuration file, or one flag. Its name is kept in lower case. */
public record Directive(String name, List<String> arguments, DirectiveOrigin origin) {
    public Directive {
        name = name.toLowerCase(Locale.ROOT);
        arguments = List.copyOf(arguments);
    }

    /** Creates a directive from {@code words}, which start with its name. */
    static Directive ofWords(List<String> words, DirectiveOrigin origin) {
        return new Directive(words.getFirst(), words.subList(1, words.size()), origin);
    }

    /** The exception to throw for it. The arguments are left out, as they may hold a password. */
    public ConfigException createError(String cause) {
        // A no-break space or an equals sign makes an argument part of the name.
        String safeName = name.replaceFirst("(?s)([^\\w.$/+-]).+", "$1...");
        return new ConfigException(origin, "'" + safeName + "': " + cause);
    }

    String getOnlyArgument() {
        if (arguments.size() != 1) {
            throw createError("wrong number of arguments");
        }
        return arguments.getFirst();
    }
}
