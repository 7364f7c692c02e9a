package org.example.comparisons;

import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import com.sun.management.ThreadMXBean;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileProc;
import dev.aerie.ae.net.Connection;
import dev.aerie.ae.net.Receiver;
import dev.aerie.ae.net.TcpClient;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Loopback connections that each repeat one request, and wait for a reply of a known length. The
 * server runs in this JVM, so its cost is that of every thread but this one.
 */
final class Load {
    private static final int CONNECTIONS = 50;
    private static final Duration WARM_UP = Duration.ofSeconds(3);
    private static final Duration TLS_WARM_UP = Duration.ofSeconds(5);
    private static final Duration MEASURED = Duration.ofSeconds(2);

    /** Round trips a second, and the server's CPU time and allocation for each. */
    record Result(double rate, double cpuNanos, double heapBytes) {
        String format(String name) {
            return "%-32s %,12.0f a second %,10.0f ns of CPU %,8.1f bytes of heap"
                    .formatted(name, rate, cpuNanos, heapBytes);
        }
    }

    private final MemorySegment sink = Arena.ofAuto().allocate(256 * 1024);
    private long roundTrips;

    private final EventLoop loop;

    /** Connects on {@code loop}, and warms up. The load runs on the calling thread. */
    Load(EventLoop loop, int port, IntFunction<byte[]> requests, int replyBytes)
            throws IOException {
        this.loop = loop;
        for (int i = 0; i < CONNECTIONS; i++) {
            int handle = loop.connect(new InetSocketAddress("127.0.0.1", port));
            loop.setNoDelay(handle, true);
            loop.createFileEvent(
                    handle, READABLE | WRITABLE, new Caller(requests.apply(i), replyBytes));
        }
        run(WARM_UP);
    }

    /** As the other constructor, for an echo server that needs the transport of {@code client}. */
    Load(EventLoop loop, TcpClient client, int messageBytes) {
        this.loop = loop;
        MemorySegment message = MemorySegment.ofArray(new byte[messageBytes]);
        for (int i = 0; i < CONNECTIONS; i++) {
            client.connect(loop, new EchoCaller(message)).write(message);
        }
        run(TLS_WARM_UP);
    }

    /** Prints the figures of one operation; each request holds {@code operationCount}. */
    static void measure(
            String name, int port, IntFunction<byte[]> requests, int replyBytes, int operationCount)
            throws IOException {
        try (var loop = EventLoop.open()) {
            Result result = new Load(loop, port, requests, replyBytes).takeSample(MEASURED);
            IO.println(
                    new Result(
                                    result.rate() * operationCount,
                                    result.cpuNanos() / operationCount,
                                    result.heapBytes() / operationCount)
                            .format(name));
        }
    }

    Result takeSample(Duration duration) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().threadId();
        long[] others = Arrays.stream(threads.getAllThreadIds()).filter(id -> id != self).toArray();
        long nanos = sum(threads.getThreadCpuTime(others));
        long bytes = sum(threads.getThreadAllocatedBytes(others));
        double roundTripCount = run(duration);
        return new Result(
                roundTripCount * 1e9 / duration.toNanos(),
                (sum(threads.getThreadCpuTime(others)) - nanos) / roundTripCount,
                (sum(threads.getThreadAllocatedBytes(others)) - bytes) / roundTripCount);
    }

    private static long sum(long[] figures) {
        return Arrays.stream(figures).sum();
    }

    private long run(Duration time) {
        roundTrips = 0;
        loop.createTimeEvent(
                time,
                _ -> {
                    loop.stop();
                    return null;
                });
        loop.run();
        return roundTrips;
    }

    private final class EchoCaller implements Receiver {
        private final MemorySegment message;
        private long receivedBytes;

        EchoCaller(MemorySegment message) {
            this.message = message;
        }

        @Override
        public int receive(Connection connection, MemorySegment bytes, int offset, int length) {
            receivedBytes += length;
            if (receivedBytes == message.byteSize()) {
                receivedBytes = 0;
                roundTrips++;
                connection.write(message);
            }
            return length;
        }

        @Override
        public void closed(Connection connection, Throwable cause) {
            throw new IllegalStateException("The server closed the connection", cause);
        }
    }

    private final class Caller implements FileProc {
        private final MemorySegment request;
        private final int replyBytes;
        private int unsent;
        private int awaited;

        Caller(byte[] request, int replyBytes) {
            this.request = Arena.ofAuto().allocateFrom(JAVA_BYTE, request);
            this.replyBytes = replyBytes;
            unsent = request.length;
            awaited = replyBytes;
        }

        @Override
        public void onReady(EventLoop loop, int handle) {
            int received = loop.read(handle, sink, 0, (int) sink.byteSize());
            awaited -= received;
            if (awaited == 0) {
                roundTrips++;
                unsent = (int) request.byteSize();
                awaited = replyBytes;
            }
            int sent = loop.write(handle, request, request.byteSize() - unsent, unsent);
            if (received == CLOSED || sent == CLOSED || awaited < 0) {
                loop.close(handle);
                throw new IllegalStateException(
                        "The server closed, or its reply was not the expected one");
            }
            unsent -= sent;
            if (unsent > 0) {
                loop.createFileEvent(handle, WRITABLE, this);
            } else {
                loop.deleteFileEvent(handle, WRITABLE);
            }
        }
    }
}
