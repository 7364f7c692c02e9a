package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.admin.metrics.RequestHead;
import dev.aerie.redis.api.bytes.Bytes;
import java.net.ProtocolException;
import java.util.List;

/** A request to the metrics port is parsed alike however it is fragmented. */
final class HttpRequestTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return List.of(
                Inputs.bytes("GET /metrics?a=b HTTP/1.1\r\nHost: x\r\n\r\n"),
                Inputs.bytes("HEAD /readyz HTTP/1.0\n\n"));
    }

    @Override
    public boolean run(byte[] input) throws ProtocolException {
        String text = Bytes.of(input).toLatin1();
        RequestHead head;
        try {
            head = RequestHead.parse(text);
        } catch (ProtocolException _) {
            return false;
        }
        RequestHead fromPrefix = RequestHead.parse(text.substring(0, text.length() / 2));
        check(fromPrefix == null || fromPrefix.equals(head), "A prefix is another request");
        check(
                head == null || text.startsWith(head.method() + " " + head.path()),
                "The request line has changed");
        return head != null;
    }
}
