package dev.aerie.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;

/** Generates random commands from the weighted templates in {@code command-templates.txt}. */
final class CommandGenerator {
    static final String FUNCTION_LIBRARY =
            """
            #!lua name=soak
            redis.register_function('rotate', function(keys)
              return redis.call('LMOVE', keys[1], keys[1], 'LEFT', 'RIGHT')
            end)
            """;

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(k|s|v?\\d+)}");
    private static final int KEYS_PER_LARGE_TYPE = 30;
    private static final int KEYS_PER_TYPE = 5000;

    /** Each template, repeated according to its weight. */
    private final List<String> weightedTemplates = new ArrayList<>();

    private final RandomGenerator random;

    CommandGenerator(RandomGenerator random) throws IOException {
        this.random = random;
        try (InputStream file =
                CommandGenerator.class.getResourceAsStream("command-templates.txt")) {
            new String(Objects.requireNonNull(file).readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> line.split(" ", 2))
                    .forEach(line ->
                            weightedTemplates.addAll(
                                    Collections.nCopies(Integer.parseInt(line[0]), line[1])));
        }
    }

    /** Returns at least {@code count} commands. */
    List<String> generateCommands(int count) {
        var commands = new ArrayList<String>();
        while (commands.size() < count) {
            commands.addAll(
                    expandTemplate(
                            weightedTemplates.get(random.nextInt(weightedTemplates.size()))));
        }
        return commands;
    }

    List<String> expandTemplate(String line) {
        int keyIndex = (int) Math.pow(KEYS_PER_TYPE, random.nextDouble());
        String expanded =
                PLACEHOLDER
                        .matcher(line)
                        .replaceAll(
                                placeholder -> expandPlaceholder(placeholder.group(1), keyIndex));
        return List.of(expanded.split(" ; ", -1));
    }

    private String expandPlaceholder(String placeholder, int keyIndex) {
        return switch (placeholder.charAt(0)) {
            case 'k' -> Integer.toString(keyIndex);
            case 's' -> Integer.toString(keyIndex % KEYS_PER_LARGE_TYPE);
            case 'v' -> {
                byte[] bytes =
                        new byte
                                [1
                                        + random.nextInt(
                                                Integer.parseInt(placeholder.substring(1)) / 2)];
                random.nextBytes(bytes);
                yield HexFormat.of().formatHex(bytes);
            }
            default -> Integer.toString(random.nextInt(Integer.parseInt(placeholder)));
        };
    }
}
