package dev.aerie.ae.net.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ReceiveBufferTest {
    private static final int MEGABYTE = 1 << 20;

    private final ChunkPool pool = new ChunkPool();
    private final Random random = new Random(11);

    /** One connection, on which messages arrive in pieces of any size. */
    private final class Connection {
        final ReceiveBuffer buffer = new ReceiveBuffer(pool);
        ByteBuffer message = ByteBuffer.allocate(0);

        void send(int length) {
            message = ByteBuffer.allocate(length);
            random.nextBytes(message.array());
        }

        /** Reads once, and checks and consumes the message if it is whole. */
        void receive() {
            buffer.fill(this::read, buffer.size() == 0 ? 0 : message.capacity());
            if (!message.hasRemaining()) {
                byte[] buffered = buffer.chunk().array();
                assertThat(Arrays.copyOfRange(buffered, buffer.start(), buffer.end()))
                        .isEqualTo(message.array());
                buffer.consume(buffer.end());
            }
            buffer.settle();
        }

        void exchange(int length) {
            send(length);
            while (message.hasRemaining()) {
                receive();
            }
        }

        private int read(MemorySegment target, long offset, int maxBytes) {
            int count = 1 + random.nextInt(Math.min(maxBytes, message.remaining()));
            message.get((byte[]) target.heapBase().orElseThrow(), (int) offset, count);
            return count;
        }
    }

    @Test
    void connectionsThatShareChunksKeepTheirOwnBytes() {
        var connections = new Connection[5];
        Arrays.setAll(connections, _ -> new Connection());

        for (int step = 0; step < 5000; step++) {
            Connection connection = connections[random.nextInt(connections.length)];
            if (!connection.message.hasRemaining()) {
                connection.send(1 + random.nextInt(1 << random.nextInt(21)));
            }
            connection.receive();
            if (random.nextInt(50) == 0) {
                connection.buffer.shrink();
                pool.trim();
            }
        }

        Arrays.stream(connections).forEach(connection -> connection.buffer.release());
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void holdsNothingAfterALargeMessage() {
        var connection = new Connection();

        connection.exchange(MEGABYTE);

        assertThat(connection.buffer.capacity()).isZero();
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void aDeclaredLengthAllocatesNothing() {
        var connection = new Connection();
        connection.send(10);
        connection.buffer.fill(connection::read, 512L * MEGABYTE);
        connection.buffer.settle();
        connection.buffer.fill((_, _, _) -> 0, 512L * MEGABYTE);

        assertThat(pool.usedBytes()).isLessThanOrEqualTo(Chunk.POOLED_BYTES);
    }

    @Test
    void aCachedChunkIsReusedForSimilarSizesAndTrimmedWhenUnused() {
        Chunk large = pool.take(MEGABYTE);
        pool.give(large);

        assertThat(pool.takeLarge(MEGABYTE / 4, 1)).isNotSameAs(large);
        assertThat(pool.takeLarge(MEGABYTE + 1, 1)).isNotSameAs(large);
        pool.trim();
        assertThat(pool.takeLarge(MEGABYTE / 2, 1)).isSameAs(large);

        pool.give(large);
        pool.trim();
        pool.trim();
        assertThat(pool.takeLarge(MEGABYTE, 1)).isNotSameAs(large);
    }
}
