package dev.aerie.redis.testkit;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A server that records the commands that it propagates to the AOF and to replicas. */
public final class PropagationRecordingServer implements AutoCloseable {
    private final ByteArrayOutputStream recorded = new ByteArrayOutputStream();
    private final TestServer server;

    public PropagationRecordingServer(Clock clock) {
        server =
                TestServer.start(
                        clock,
                        List.of(),
                        services ->
                                services.get(Propagation.class)
                                        .attach(PropagationSink.Target.FILE, new Recorder()));
    }

    public int port() {
        return server.port();
    }

    /** The writes since the last call, each as a line of words, less SELECT, MULTI and EXEC. */
    public List<String> drainWrites() {
        var resp = new ByteArrayInputStream(recorded.toByteArray());
        recorded.reset();
        var writes = new ArrayList<String>();
        try {
            while (resp.available() > 0) {
                List<String> words = Frame.read(resp).texts();
                if (!List.of("SELECT", "MULTI", "EXEC").contains(words.getFirst())) {
                    writes.add(String.join(" ", words));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return writes;
    }

    @Override
    public void close() {
        server.close();
    }

    private final class Recorder implements PropagationSink {
        private long offset;

        @Override
        public void append(byte[] resp, int from, int to) {
            recorded.write(resp, from, to - from);
            offset += to - from;
        }

        @Override
        public long offset() {
            return offset;
        }
    }
}
