package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;
import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import dev.aerie.redis.api.bytes.Longs;
import java.io.IOException;
import java.util.List;

/** An integer has one spelling, and a double is written so that it reads back the same. */
final class NumberTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("number");
    }

    @Override
    public boolean run(byte[] input) {
        Bytes text = Bytes.of(input);
        if (Longs.isValid(text)) {
            checkEqual(text.toLatin1(), Long.toString(Longs.parse(text)), "An integer has changed");
        }
        var _ = Doubles.parseLeniently(text);
        double number = Doubles.parse(text);
        if (Double.isNaN(number)) {
            return false;
        }
        var digits = new byte[Doubles.MAX_BYTES];
        Bytes written = Bytes.of(digits).slice(0, Doubles.format(number, digits, 0));
        check(Doubles.parse(written) == number, "A double has changed");
        return true;
    }
}
