package dev.aerie.redis.config;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Combines directives of one name. Start-up uses it to configure the server, and CONFIG REWRITE to
 * predict what a restart would load.
 */
final class DirectiveMerger {
    /** {@code unset NAME [ARGUMENT]} discards earlier directives, such as an included file's. */
    static final String UNSET = "unset";

    private DirectiveMerger() {}

    /** Returns {@code directives} without the {@code unset} directives and what they discard. */
    static List<Directive> applyUnsets(List<Directive> directives) {
        Map<List<String>, Integer> lastUnsetIndexes = new HashMap<>();
        for (int index = 0; index < directives.size(); index++) {
            Directive directive = directives.get(index);
            if (directive.name().equals(UNSET)) {
                List<String> prefix = new ArrayList<>(directive.arguments());
                if (prefix.isEmpty() || prefix.size() > 2) {
                    throw directive.createError("wrong number of arguments");
                }
                prefix.set(0, getTargetName(directive));
                lastUnsetIndexes.put(prefix, index);
            }
        }
        List<Directive> remaining = new ArrayList<>();
        for (int index = 0; index < directives.size(); index++) {
            Directive directive = directives.get(index);
            String name = directive.name();
            String firstArgument = directive.arguments().stream().findFirst().orElse("");
            if (!name.equals(UNSET)
                    && lastUnsetIndexes.getOrDefault(List.of(name), -1) < index
                    && lastUnsetIndexes.getOrDefault(List.of(name, firstArgument), -1) < index) {
                remaining.add(directive);
            }
        }
        return remaining;
    }

    /** Returns the name of {@code directive} or, for {@code unset}, the name that it discards. */
    static String getTargetName(Directive directive) {
        return directive.name().equals(UNSET) && !directive.arguments().isEmpty()
                ? directive.arguments().getFirst().toLowerCase(Locale.ROOT)
                : directive.name();
    }

    /** Drops the directives that a later one replaces, as {@link DirectiveList#getKey} defines. */
    static List<Directive> mergeEntries(DirectiveList list, List<Directive> directives) {
        List<Directive> merged = new ArrayList<>();
        Map<Object, Integer> indexByKey = new HashMap<>();
        for (Directive directive : directives) {
            if (directive.arguments().isEmpty()) {
                throw directive.createError("wrong number of arguments");
            }
            Integer index =
                    indexByKey.putIfAbsent(list.getKey(directive.arguments()), merged.size());
            if (index == null || getSource(merged.get(index)).equals(getSource(directive))) {
                merged.add(directive);
            } else {
                merged.set(index, directive);
            }
        }
        return merged;
    }

    /**
     * Returns the value that {@code directives} give {@code setting}.
     *
     * @throws ConfigException if a directive is invalid
     */
    static <T> T mergeValues(Setting<T> setting, List<Directive> directives) {
        Syntax<T> syntax = setting.syntax();
        T value = setting.defaultValue();
        Map<List<String>, String> sourceByEntry = new HashMap<>();
        for (Directive directive : directives) {
            String text =
                    syntax.takesSeveralWords()
                                    && (syntax.accumulates() || !directive.arguments().isEmpty())
                            ? String.join(" ", directive.arguments())
                            : directive.getOnlyArgument();
            try {
                if (syntax.accumulates() && !text.isEmpty()) {
                    var joined = new StringJoiner(" ");
                    joined.add(sourceByEntry.isEmpty() ? "" : syntax.format(value));
                    String source = getSource(directive);
                    for (List<String> entry : syntax.directives(syntax.parse(text, value))) {
                        // A flag must not duplicate what CONFIG REWRITE has copied to the file.
                        if (sourceByEntry.computeIfAbsent(entry, _ -> source).equals(source)) {
                            entry.forEach(joined::add);
                        }
                    }
                    text = joined.toString().strip();
                } else {
                    sourceByEntry.clear();
                }
                value = syntax.parse(text, value);
            } catch (SettingException e) {
                throw directive.createError(e.reason());
            }
        }
        return value;
    }

    private static String getSource(Directive directive) {
        return directive.origin().source();
    }
}
