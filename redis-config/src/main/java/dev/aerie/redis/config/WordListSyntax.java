package dev.aerie.redis.config;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import java.util.List;

/**
 * A setting of up to {@code maxCount} space-separated words. More are rejected with {@code error}.
 */
public record WordListSyntax(int maxCount, String error) implements Syntax<List<String>> {
    @Override
    public List<String> parse(String text, List<String> current) {
        List<String> words = text.isBlank() ? List.of() : List.of(text.strip().split(" +"));
        if (words.size() > maxCount) {
            throw new SettingException(error);
        }
        return words;
    }

    @Override
    public String format(List<String> value) {
        return String.join(" ", value);
    }

    @Override
    public boolean takesSeveralWords() {
        return true;
    }
}
