package dev.aerie.redis.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.protocol.InlineWords;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The first line of a script or library, such as {@code #!lua name=mylib}.
 *
 * @param engine what follows the {@code #!}
 * @param code the text after the line, starting with its line break so that lines keep their
 *     numbers
 */
record Shebang(String engine, List<String> options, String code) {
    private static final String MARK = "#!";

    static boolean isPresent(String source) {
        return source.startsWith(MARK);
    }

    /**
     * Parses the first line of {@code source}. Errors name it as {@code subject}, except that an
     * unclosed quote gives {@code unclosedQuoteError}.
     */
    static Shebang parse(String source, String subject, String unclosedQuoteError) {
        int end = source.indexOf('\n');
        if (end < 0) {
            throw Errors.of("Invalid " + subject);
        }
        List<byte[]> words =
                InlineWords.split(source.substring(0, end).getBytes(ISO_8859_1), 0, end);
        if (words == null) {
            throw Errors.of(unclosedQuoteError);
        }
        List<String> texts = words.stream().map(word -> new String(word, ISO_8859_1)).toList();
        if (texts.stream().anyMatch(text -> text.contains("\r") || text.contains("\n"))) {
            throw Errors.of("Invalid symbols in " + subject);
        }
        return new Shebang(
                texts.getFirst().substring(MARK.length()),
                texts.subList(1, texts.size()),
                source.substring(end));
    }

    /** The line of a script for EVAL. */
    static Shebang ofScript(String source) {
        Shebang shebang = parse(source, "script shebang", "Invalid engine in script shebang");
        if (!shebang.engine.equals("lua")) {
            throw Errors.of("Unexpected engine in script shebang: " + MARK + shebang.engine);
        }
        return shebang;
    }

    /** The flags of a script for EVAL. */
    Set<ScriptFlag> flags() {
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (String option : options) {
            if (!option.startsWith("flags=")) {
                throw Errors.of("Unknown lua shebang option: " + option);
            }
            String names = option.substring("flags=".length());
            for (String name : names.isEmpty() ? new String[0] : names.split(",", -1)) {
                ScriptFlag flag = ScriptFlag.findByText(name);
                if (flag == null) {
                    throw Errors.of("Unexpected flag in script shebang: " + name);
                }
                flags.add(flag);
            }
        }
        return flags;
    }

    /** The name of a library. */
    String libraryName() {
        String name = null;
        for (String option : options) {
            if (!option.regionMatches(true, 0, "name=", 0, "name=".length())) {
                throw Errors.of("Invalid metadata value given: " + option);
            }
            if (name != null) {
                throw Errors.of("Invalid metadata value, name argument was given multiple times");
            }
            name = option.substring("name=".length());
        }
        if (name == null) {
            throw Errors.of("Library name was not given");
        }
        return name;
    }
}
