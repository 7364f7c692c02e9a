package dev.aerie.redis.core.tls;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import java.util.List;

/** The value of {@code tls-expected-peer-name}: DNS names with spaces between. */
final class PeerNamesSyntax implements Syntax<List<String>> {
    @Override
    public List<String> parse(String text, List<String> current) {
        if (text.isEmpty()) {
            return List.of();
        }
        if (text.chars()
                .anyMatch(character -> character != ' ' && Character.isWhitespace(character))) {
            throw new SettingException(
                    "tls-expected-peer-name must not contain whitespace other than spaces separating names; use an empty string to disable it");
        }
        if (text.isBlank()) {
            throw new SettingException(
                    "tls-expected-peer-name contains no usable name; use an empty string to disable it");
        }
        List<String> names = List.of(text.strip().split(" +", -1));
        if (names.stream().anyMatch(name -> name.matches("\\d+(\\.\\d+){3}|.*:.*"))) {
            throw new SettingException(
                    "tls-expected-peer-name accepts DNS names only, not IP addresses");
        }
        return names;
    }

    @Override
    public String format(List<String> names) {
        return String.join(" ", names);
    }
}
