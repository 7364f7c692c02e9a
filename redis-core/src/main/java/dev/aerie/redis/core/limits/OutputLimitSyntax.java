package dev.aerie.redis.core.limits;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.api.setting.Syntaxes;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.limits.OutputBufferLimits.Limit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The syntax of {@code client-output-buffer-limit}: groups of a client class, a hard limit, a soft
 * limit and its seconds.
 */
final class OutputLimitSyntax implements Syntax<Map<ClientType, Limit>> {
    @Override
    public Map<ClientType, Limit> parse(String text, Map<ClientType, Limit> current) {
        String[] words = text.split(" ", -1);
        if (words.length % 4 != 0) {
            throw new SettingException("Wrong number of arguments in buffer limit configuration.");
        }
        var limits = new EnumMap<>(current);
        for (int i = 0; i < words.length; i += 4) {
            ClientType type = ClientType.parse(words[i]);
            if (type == null || type == ClientType.PRIMARY) {
                throw new SettingException(
                        "Invalid client class specified in buffer limit configuration.");
            }
            try {
                limits.put(
                        type,
                        new Limit(
                                Syntaxes.parseMemory(words[i + 1], 0, Long.MAX_VALUE),
                                Syntaxes.parseMemory(words[i + 2], 0, Long.MAX_VALUE),
                                Syntaxes.parseInteger(words[i + 3], 0, Long.MAX_VALUE)));
            } catch (SettingException _) {
                throw new SettingException(
                        "Error in hard, soft or soft_seconds setting in buffer limit configuration.");
            }
        }
        return limits;
    }

    @Override
    public String format(Map<ClientType, Limit> limits) {
        return String.join(" ", directives(limits).stream().flatMap(List::stream).toList())
                .replace("replica", "slave");
    }

    @Override
    public boolean takesSeveralWords() {
        return true;
    }

    @Override
    public List<List<String>> directives(Map<ClientType, Limit> limits) {
        List<List<String>> lines = new ArrayList<>();
        new EnumMap<>(limits)
                .forEach((type, limit) ->
                        lines.add(
                                List.of(
                                        type.name().toLowerCase(Locale.ROOT),
                                        Long.toString(limit.hardBytes()),
                                        Long.toString(limit.softBytes()),
                                        Long.toString(limit.softSeconds()))));
        return lines;
    }
}
