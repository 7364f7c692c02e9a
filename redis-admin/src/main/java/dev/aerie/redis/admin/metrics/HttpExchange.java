package dev.aerie.redis.admin.metrics;

import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.ae.BackendFeature;
import dev.aerie.ae.EventLoop;
import dev.aerie.redis.admin.metrics.Response.Status;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;

/** One connection to the metrics port, which carries one request. */
final class HttpExchange {
    private static final int MAX_HEAD_BYTES = 8 << 10;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final EventLoop loop;
    private final int handle;
    private final HttpRoutes routes;
    private final Set<HttpExchange> openExchanges;
    private final byte[] input = new byte[MAX_HEAD_BYTES];
    private int inputLength;
    private long timerId = EventLoop.NONE;

    /** The exchange is in {@code openExchanges} from {@link #start} until {@link #close}. */
    HttpExchange(EventLoop loop, int handle, HttpRoutes routes, Set<HttpExchange> openExchanges) {
        this.loop = loop;
        this.handle = handle;
        this.routes = routes;
        this.openExchanges = openExchanges;
    }

    void start() {
        openExchanges.add(this);
        loop.createFileEvent(handle, READABLE, (_, _) -> readRequest());
        timerId =
                loop.createTimeEvent(
                        TIMEOUT,
                        _ -> {
                            close();
                            return null;
                        });
    }

    void close() {
        if (openExchanges.remove(this)) {
            loop.deleteTimeEvent(timerId);
            loop.close(handle);
        }
    }

    private void readRequest() {
        inputLength += readInput(inputLength);
        try {
            RequestHead head = RequestHead.parse(new String(input, 0, inputLength, ISO_8859_1));
            if (head != null) {
                loop.deleteFileEvent(handle, READABLE);
                boolean includesBody = !head.method().equals("HEAD");
                var _ =
                        routes.respond(head)
                                .thenAcceptAsync(response -> send(response, includesBody), loop);
            } else if (inputLength == MAX_HEAD_BYTES) {
                send(
                        new Response(
                                Status.HEAD_TOO_LARGE,
                                "The request is longer than " + MAX_HEAD_BYTES + " bytes\n"),
                        true);
            }
        } catch (ProtocolException e) {
            send(new Response(Status.BAD_REQUEST, e.getMessage() + "\n"), true);
        }
    }

    /** Reads into {@link #input} at {@code offset}, and closes the connection at its end. */
    private int readInput(int offset) {
        int count = loop.read(handle, MemorySegment.ofArray(input), offset, input.length - offset);
        if (count == EventLoop.CLOSED) {
            close();
        }
        return Math.max(count, 0);
    }

    private void send(Response response, boolean includesBody) {
        if (openExchanges.contains(this)) { // otherwise the handle may belong to another socket
            var output = ByteBuffer.wrap(response.encode(includesBody));
            loop.deleteFileEvent(handle, READABLE);
            loop.createFileEvent(handle, WRITABLE, (_, _) -> writeOutput(output));
        }
    }

    private void writeOutput(ByteBuffer output) {
        int count = loop.write(handle, MemorySegment.ofBuffer(output), 0, output.remaining());
        if (count == EventLoop.CLOSED) {
            close();
        } else if (!output.position(output.position() + count).hasRemaining()) {
            // Closing with unread input would reset the connection, and could cut the response.
            loop.deleteFileEvent(handle, WRITABLE);
            loop.createFileEvent(handle, READABLE, (_, _) -> readInput(0));
            if (loop.supports(BackendFeature.HALF_CLOSE)) {
                loop.shutdownOutput(handle);
            }
        }
    }
}
