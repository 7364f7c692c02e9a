package dev.aerie.redis.config;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import java.util.List;
import java.util.Locale;

/**
 * The syntax of a value that is one or more words from {@code allowedWords}, in any letter case.
 */
public final class WordSetSyntax implements Syntax<String> {
    private final List<String> allowedWords;

    public WordSetSyntax(String... allowedWords) {
        this.allowedWords = List.of(allowedWords);
    }

    @Override
    public String parse(String text, String current) {
        List<String> words = List.of(text.toLowerCase(Locale.ROOT).split(" ", -1));
        if (!allowedWords.containsAll(words)) {
            throw new SettingException(
                    "argument(s) must be one of the following: " + String.join(", ", allowedWords));
        }
        return String.join(" ", allowedWords.stream().filter(words::contains).toList());
    }

    @Override
    public boolean takesSeveralWords() {
        return true;
    }
}
