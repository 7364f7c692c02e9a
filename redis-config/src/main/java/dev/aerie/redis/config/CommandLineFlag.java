package dev.aerie.redis.config;

import java.util.ArrayList;
import java.util.List;

/**
 * One command-line flag, such as {@code --port 7000}.
 *
 * @param fromIndex the index of the argument that has the flag's name
 * @param toIndex the index after the flag's last argument
 */
public record CommandLineFlag(Directive directive, int fromIndex, int toIndex) {
    private static final DirectiveOrigin ORIGIN = new DirectiveOrigin("the command line", 0);

    /** What the JVM puts in an argument in place of bytes that are not text. */
    private static final char UNDECODABLE = '\uFFFD';

    /**
     * Groups {@code arguments} into flags. The word after a name is always its value, so a value
     * may begin with two hyphens; only {@code --save} may stand alone. As in Redis, the first name
     * may lack its hyphens.
     */
    public static List<CommandLineFlag> parseAll(List<String> arguments) {
        if (arguments.stream().anyMatch(argument -> argument.indexOf(UNDECODABLE) >= 0)) {
            throw new ConfigException(ORIGIN, "arguments must be text in UTF-8");
        }
        List<CommandLineFlag> flags = new ArrayList<>();
        for (int index = 0; index < arguments.size(); ) {
            int fromIndex = index;
            List<String> words = parseFirstArgument(arguments.get(index++));
            boolean isSave = words.size() == 1 && words.getFirst().equalsIgnoreCase("save");
            while (index < arguments.size()
                    && (!arguments.get(index).startsWith("--") || (words.size() == 1 && !isSave))) {
                words.add(arguments.get(index++));
            }
            if (isSave && words.size() == 1) {
                words.add("");
            }
            if (!words.isEmpty()) {
                flags.add(new CommandLineFlag(Directive.ofWords(words, ORIGIN), fromIndex, index));
            }
        }
        return flags;
    }

    private static List<String> parseFirstArgument(String argument) {
        if (argument.startsWith("-") && !argument.startsWith("--")) {
            throw new ConfigException(
                    ORIGIN, "expected a flag such as --port, found '%s'".formatted(argument));
        }
        String line = ConfigText.asBytes(argument.replaceFirst("^--", ""));
        return new ArrayList<>(ConfigReader.splitWords(line, ORIGIN));
    }
}
