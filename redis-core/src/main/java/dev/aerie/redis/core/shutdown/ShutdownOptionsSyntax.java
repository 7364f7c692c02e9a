package dev.aerie.redis.core.shutdown;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.core.shutdown.Shutdown.Option;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/** The syntax of {@code shutdown-on-sigint} and {@code shutdown-on-sigterm}. */
final class ShutdownOptionsSyntax implements Syntax<Set<Option>> {
    @Override
    public Set<Option> parse(String text, Set<Option> current) {
        if (!text.matches(
                "(?i)(default|save|nosave|now|force)( (default|save|nosave|now|force))*")) {
            throw new SettingException(
                    "argument(s) must be one of the following: default, save, nosave, now, force");
        }
        List<String> words = List.of(text.toUpperCase(Locale.ROOT).split(" "));
        Set<Option> options = EnumSet.allOf(Option.class);
        options.removeIf(option -> !words.contains(option.name()));
        if (options.containsAll(Set.of(Option.SAVE, Option.NOSAVE))) {
            throw new SettingException(
                    "shutdown options SAVE and NOSAVE can't be used simultaneously");
        }
        return options;
    }

    @Override
    public String format(Set<Option> options) {
        var words = new StringJoiner(" ").setEmptyValue("default");
        options.forEach(option -> words.add(option.name().toLowerCase(Locale.ROOT)));
        return words.toString();
    }

    @Override
    public boolean takesSeveralWords() {
        return true;
    }
}
