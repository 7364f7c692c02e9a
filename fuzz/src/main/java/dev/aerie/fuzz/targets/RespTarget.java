package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;
import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.core.net.RequestSkipper;
import dev.aerie.redis.protocol.ArgumentSink;
import dev.aerie.redis.protocol.RequestMap;
import dev.aerie.redis.protocol.RequestParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Requests are the same whether they come whole, byte by byte or through an I/O thread's map. */
final class RespTarget implements Target {
    private static final int MAX_BULK_BYTES = 1 << 20;

    private static final class Words implements ArgumentSink {
        final List<String> words = new ArrayList<>();

        @Override
        public void clear() {
            words.clear();
        }

        @Override
        public void add(byte[] array, int offset, int length) {
            words.add(Inputs.text(Arrays.copyOfRange(array, offset, offset + length)));
        }
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("resp");
    }

    @Override
    public boolean run(byte[] input) {
        List<Object> whole = parse(input, input.length, true);
        checkEqual(whole, parse(input, 1, true), "Partial reads change the requests");
        checkEqual(
                parse(input, input.length, false),
                parse(input, 3, false),
                "Partial reads change the requests of an unauthenticated client");
        checkSkipper(input);
        List<Object> mapped = map(input);
        checkEqual(whole.subList(0, mapped.size()), mapped, "The map changes the requests");
        return !whole.isEmpty() && whole.getLast() instanceof List;
    }

    /** The words of each request, and then the error, if there is one. */
    private static List<Object> parse(byte[] input, int step, boolean trusted) {
        var parser = new RequestParser();
        parser.setLimits(MAX_BULK_BYTES, trusted);
        var sink = new Words();
        List<Object> requests = new ArrayList<>();
        for (int from = 0, to = Math.min(step, input.length); from < input.length; ) {
            int end = parser.parse(input, from, to, sink);
            if (end >= 0) {
                check(end > from && end <= to, "A request ends outside the input");
                requests.add(List.copyOf(sink.words));
                from = end;
            } else if (end == RequestParser.MALFORMED) {
                requests.add(parser.getError());
                break;
            } else if (to == input.length) {
                break;
            } else {
                to = Math.min(to + step, input.length);
            }
        }
        return requests;
    }

    /** Skipping the first request must end where parsing it does. */
    private static void checkSkipper(byte[] input) {
        var skipper = new RequestSkipper();
        int offset = 0;
        for (int to = 1; to <= input.length && offset >= 0; to++) {
            offset = skipper.skip(input, offset, to);
        }
        var parser = new RequestParser();
        parser.setLimits(MAX_BULK_BYTES, true);
        var sink = new Words();
        int end = parser.parse(input, 0, input.length, sink);
        if (end >= 0 && input[0] == '*' && !sink.words.isEmpty()) {
            check(skipper.isComplete() && offset == end, "The skipper ends a request elsewhere");
        }
    }

    private static List<Object> map(byte[] input) {
        var map = new RequestMap();
        var sink = new Words();
        List<Object> requests = new ArrayList<>();
        for (int index = map.add(input, 0, input.length); map.getRequestEnd(index) >= 0; ) {
            index = map.replay(index, input, sink);
            requests.add(List.copyOf(sink.words));
        }
        return requests;
    }
}
