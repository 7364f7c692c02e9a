package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.commands.regex.Regex;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A regular expression of ARGREP and a text. Short, plain ones are compared with Java's engine. */
final class RegexTarget implements Target {
    private static final int MAX_PATTERN_BYTES = 2048;
    private static final int MAX_COMPARED_TEXT_BYTES = 12;

    /** The syntax that has the same meaning in both engines. */
    private static final Pattern COMMON_SYNTAX =
            Pattern.compile("(?:[a-z.|*+?)]|\\((?!\\?)){1,16}");

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("regex");
    }

    @Override
    public boolean run(byte[] input) {
        List<byte[]> parts = Inputs.split(input, 2);
        Bytes pattern = Bytes.of(parts.get(0));
        Bytes text = Bytes.of(parts.get(1));
        if (pattern.length() > MAX_PATTERN_BYTES) {
            return false;
        }
        try {
            boolean matches = Regex.compile(pattern, false).find(text);
            var _ = Regex.compile(pattern, true).find(text);
            if (text.length() <= MAX_COMPARED_TEXT_BYTES
                    && COMMON_SYNTAX.matcher(pattern.toLatin1()).matches()) {
                Pattern reference = Pattern.compile(pattern.toLatin1(), Pattern.DOTALL);
                checkEqual(
                        reference.matcher(text.toLatin1()).find(), matches, "The engines disagree");
            }
            return matches;
        } catch (CommandException | PatternSyntaxException _) {
            return false;
        }
    }
}
