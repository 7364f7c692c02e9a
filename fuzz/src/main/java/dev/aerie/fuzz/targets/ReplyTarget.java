package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.protocol.ReplyReader;
import java.net.ProtocolException;
import java.util.List;

/** A reply is read whole or not at all: no prefix of it is one. */
final class ReplyTarget implements Target {
    private static final int MAX_LINE_BYTES = 256;

    @Override
    public List<byte[]> seeds() {
        return List.of(
                Inputs.bytes("*3\r\n+OK\r\n*2\r\n:1\r\n$2\r\nab\r\n-ERR no\r\n"),
                Inputs.bytes("\n$-1\r\n"));
    }

    @Override
    public boolean run(byte[] input) {
        try {
            var reader = new ReplyReader(Bytes.of(input), MAX_LINE_BYTES);
            if (reader.readReply() == null) {
                check(reader.getPosition() == 0, "An incomplete reply was consumed");
                return false;
            }
            Bytes prefix = Bytes.of(input).slice(0, reader.getPosition() - 1);
            check(
                    new ReplyReader(prefix, MAX_LINE_BYTES).readReply() == null,
                    "A prefix is a reply too");
            return true;
        } catch (ProtocolException _) {
            return false;
        }
    }
}
