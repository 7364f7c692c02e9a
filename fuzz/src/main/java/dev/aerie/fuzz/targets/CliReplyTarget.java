package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.cli.ReplyParser;
import dev.aerie.redis.cli.ReplyPrinter;
import dev.aerie.redis.cli.ServerReply;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;

/** aerie-cli rejects a reply, or prints it in both formats as whole lines. */
final class CliReplyTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return List.of(
                Inputs.bytes("*4\r\n+OK\r\n~2\r\n:1\r\n$2\r\nab\r\n-ERR no\r\n$-1\r\n"),
                Inputs.bytes(
                        "|1\r\n#t\r\n_\r\n%2\r\n,1.5\r\n(12\r\n=5\r\ntxt:a\r\n>1\r\n!1\r\nx\r\n"));
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        ServerReply reply;
        try {
            reply = new ReplyParser(new ByteArrayInputStream(input)).readReply();
        } catch (ProtocolException | EOFException _) {
            return false;
        }
        for (boolean isRaw : new boolean[] {false, true}) {
            var output = new ByteArrayOutputStream();
            new ReplyPrinter(output, isRaw).printReply(reply);
            check(output.toByteArray()[output.size() - 1] == '\n', "The last line is incomplete");
        }
        return true;
    }
}
