package dev.aerie.redis.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Generates random scripts from the rules in {@code scripts.grammar}. */
final class ScriptGenerator {
    private static final int MAX_DEPTH = 7;

    /** Writes a value as text that does not depend on the order of pairs, or on the sign of NaN. */
    private static final String PRELUDE =
            """
            local function show(v)
              if type(v) == 'number' then return v ~= v and 'nan' or v == 0 and '0' or ('%.17g'):format(v) end
              if type(v) == 'userdata' then return 'userdata' end
              if type(v) ~= 'table' then return type(v) == 'string' and ('%q'):format(v) or tostring(v) end
              local fields = {}
              for key, value in pairs(v) do fields[#fields + 1] = show(key) .. '=' .. show(value) end
              table.sort(fields)
              return '{' .. table.concat(fields, ',') .. '}'
            end
            """;

    private final Map<String, List<String>> rules = new HashMap<>();
    private final SplittableRandom random = new SplittableRandom(Long.getLong("aerie.seed", 1));
    private final Pattern reference;

    ScriptGenerator() throws IOException {
        try (var in = ScriptGenerator.class.getResourceAsStream("scripts.grammar")) {
            List<String> choices = new ArrayList<>();
            for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
                if (line.startsWith(" ")) {
                    choices.add(line.strip());
                } else if (line.matches("\\w+:")) {
                    choices = new ArrayList<>();
                    rules.put(line.replace(":", ""), choices);
                }
            }
        }
        reference =
                Pattern.compile(
                        rules.keySet().stream()
                                .sorted(Comparator.reverseOrder())
                                .collect(Collectors.joining("|", "@(", ")")));
    }

    /** A script that replies with the text of the rule's results, or of its error. */
    String formatScript(String rule) {
        return PRELUDE + "return show({pcall(function() " + expand(rule, 0) + " end)})";
    }

    /** A script that replies with what the rule returns. */
    String plain(String rule) {
        return PRELUDE + expand(rule, 0);
    }

    private String expand(String rule, int depth) {
        List<String> choices = rules.get(rule);
        if (choices.isEmpty()) {
            return "";
        }
        String choice = choices.get(depth >= MAX_DEPTH ? 0 : random.nextInt(choices.size()));
        return reference
                .matcher(choice)
                .replaceAll(match -> Matcher.quoteReplacement(expand(match.group(1), depth + 1)));
    }
}
