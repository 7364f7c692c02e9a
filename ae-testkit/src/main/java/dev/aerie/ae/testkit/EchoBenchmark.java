package dev.aerie.ae.testkit;

import static dev.aerie.ae.EventLoop.ALL_EVENTS;
import static dev.aerie.ae.EventLoop.CLOSED;
import static dev.aerie.ae.EventLoop.READABLE;
import static dev.aerie.ae.EventLoop.WRITABLE;

import com.sun.management.ThreadMXBean;
import dev.aerie.ae.EventLoop;
import dev.aerie.ae.FileProc;
import dev.aerie.ae.LoopOptions;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * Times one backend as it answers small requests on loopback, one at a time on each connection. The
 * load comes from a second thread, on the default backend. Arguments: {@code BACKEND REPLY_BYTES}.
 */
final class EchoBenchmark {
    private static final int CONNECTIONS = 50;
    private static final int REQUEST_BYTES = 32;
    private static final Duration WARM_UP = Duration.ofSeconds(2);
    private static final Duration MEASURED = Duration.ofSeconds(2);

    /** One endpoint of a connection: it sends a message for each one that it receives. */
    private static final class Endpoint implements FileProc {
        private final MemorySegment input;
        private final MemorySegment output;
        private int receivedBytes;
        private int unsentBytes;
        long messageCount;

        Endpoint(MemorySegment input, MemorySegment output) {
            this.input = input;
            this.output = output;
        }

        @Override
        public void onReady(EventLoop loop, int handle) {
            if (unsentBytes == 0) {
                receivedBytes +=
                        requireOpen(
                                loop.read(
                                        handle,
                                        input,
                                        receivedBytes,
                                        (int) input.byteSize() - receivedBytes));
                if (receivedBytes < input.byteSize()) {
                    return;
                }
                receivedBytes = 0;
                messageCount++;
                unsentBytes = (int) output.byteSize();
            }
            unsentBytes -=
                    requireOpen(
                            loop.write(
                                    handle, output, output.byteSize() - unsentBytes, unsentBytes));
            if (unsentBytes > 0) {
                loop.createFileEvent(handle, WRITABLE, this);
            } else {
                loop.deleteFileEvent(handle, WRITABLE);
            }
        }

        private static int requireOpen(int count) {
            if (count == CLOSED) {
                throw new IllegalStateException("A connection was lost");
            }
            return count;
        }
    }

    private final Endpoint[] clients = new Endpoint[CONNECTIONS];

    void main(String[] args) throws IOException, InterruptedException {
        try (var server = EventLoop.open(LoopOptions.defaults().withBackend(args[0]));
                var load = EventLoop.open()) {
            connect(server, load, Integer.parseInt(args[1]));
            Thread serving = Thread.ofPlatform().daemon().start(server::run);
            var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            countReplies(load, WARM_UP);
            long cpuNanos = threads.getThreadCpuTime(serving.threadId());
            long bytes = threads.getThreadAllocatedBytes(serving.threadId());
            double replies = (double) countReplies(load, MEASURED);
            System.out.printf(
                    "%s: %.0f replies a second; each took %.0f ns of CPU and %.2f bytes of heap%n",
                    server.backendName(),
                    replies / MEASURED.toSeconds(),
                    (threads.getThreadCpuTime(serving.threadId()) - cpuNanos) / replies,
                    (threads.getThreadAllocatedBytes(serving.threadId()) - bytes) / replies);
            server.stop();
            serving.join();
        }
    }

    private void connect(EventLoop server, EventLoop load, int replyBytes) throws IOException {
        MemorySegment request = allocateHeapSegment(REQUEST_BYTES);
        MemorySegment reply = allocateHeapSegment(replyBytes);
        MemorySegment replySink = allocateHeapSegment(replyBytes);
        int listener = server.listen("127.0.0.1", 0);
        server.createFileEvent(
                listener,
                READABLE,
                (_, _) -> {
                    int handle = server.accept(listener);
                    server.setNoDelay(handle, true);
                    server.createFileEvent(
                            handle,
                            READABLE,
                            new Endpoint(allocateHeapSegment(REQUEST_BYTES), reply));
                });
        for (int i = 0; i < CONNECTIONS; i++) {
            clients[i] = new Endpoint(replySink, request);
            clients[i].unsentBytes = REQUEST_BYTES;
            int handle = load.connect(server.localAddress(listener));
            load.setNoDelay(handle, true);
            load.createFileEvent(handle, READABLE | WRITABLE, clients[i]);
        }
    }

    private long countReplies(EventLoop load, Duration time) {
        long endNanos = System.nanoTime() + time.toNanos();
        while (System.nanoTime() - endNanos < 0) {
            load.processEvents(ALL_EVENTS);
        }
        long replies = 0;
        for (Endpoint client : clients) {
            replies += client.messageCount;
            client.messageCount = 0;
        }
        return replies;
    }

    private static MemorySegment allocateHeapSegment(int bytes) {
        return MemorySegment.ofArray(new byte[bytes]);
    }
}
