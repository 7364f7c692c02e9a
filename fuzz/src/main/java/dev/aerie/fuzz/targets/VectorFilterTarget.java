package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.modules.vectorsets.filter.Filter;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.io.IOException;
import java.util.List;

/** A FILTER expression of VSIM, and the attributes on which it is evaluated. */
final class VectorFilterTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("vector-filter");
    }

    @Override
    public boolean run(byte[] input) {
        List<byte[]> parts = Inputs.split(input, 2);
        Filter filter;
        Filter negation;
        try {
            filter = Filter.compile(Bytes.of(parts.get(0)));
            negation = Filter.compile(Bytes.ofLatin1("!(" + Inputs.text(parts.get(0)) + ")"));
        } catch (CommandException _) {
            return false;
        }
        Bytes attributes = Bytes.of(parts.get(1));
        check(
                !filter.matches(attributes) || !negation.matches(attributes),
                "An expression and its negation both match");
        return true;
    }
}
