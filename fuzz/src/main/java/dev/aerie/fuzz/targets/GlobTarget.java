package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A pattern and a text. The matcher's result is compared with an exhaustive search. */
final class GlobTarget implements Target {
    private static final int MAX_BYTES = 64;
    private static final Pattern ELEMENT =
            Pattern.compile("\\[\\^?+(?:\\\\.|[^]]-.|[^]])*+]?|\\\\.|.", Pattern.DOTALL);

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("glob");
    }

    @Override
    public boolean run(byte[] input) {
        List<byte[]> parts = Inputs.split(input, 2);
        Bytes pattern = Bytes.of(parts.get(0));
        Bytes text = Bytes.of(parts.get(1));
        boolean matches = Glob.matches(pattern, text);
        var _ = Glob.matchesIgnoringCase(pattern, text);
        if (!text.isEmpty() && Math.max(pattern.length(), text.length()) <= MAX_BYTES) {
            checkEqual(matchesSlowly(pattern, text), matches, "The matchers disagree");
        }
        return matches;
    }

    private static boolean matchesSlowly(Bytes pattern, Bytes text) {
        var reached = new boolean[text.length() + 1];
        reached[0] = true;
        for (Matcher element = ELEMENT.matcher(pattern.toLatin1()); element.find(); ) {
            Bytes single = pattern.slice(element.start(), element.end());
            var next = new boolean[reached.length];
            for (int index = 0; index < next.length; index++) {
                next[index] =
                        Glob.isEverything(single)
                                ? reached[index] || (index > 0 && next[index - 1])
                                : index > 0
                                        && reached[index - 1]
                                        && Glob.matches(single, text.slice(index - 1, index));
            }
            reached = next;
        }
        return reached[text.length()];
    }
}
