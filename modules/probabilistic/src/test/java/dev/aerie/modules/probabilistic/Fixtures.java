package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Items and chunks for the tests. */
final class Fixtures {
    /** One reply of SCANDUMP. */
    record Chunk(long iterator, Bytes data) {}

    private Fixtures() {}

    static Object[] createItems(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(index -> prefix + index).toArray();
    }

    /** {@code family} is {@code BF} or {@code CF}. */
    static List<Chunk> dumpChunks(Client client, String family, String key) {
        var chunks = new ArrayList<Chunk>();
        for (long iterator = 0; ; ) {
            Frame reply = client.call(family + ".SCANDUMP " + key, iterator);
            iterator = reply.item(0).asLong();
            if (iterator == 0) {
                return chunks;
            }
            chunks.add(new Chunk(iterator, reply.item(1).bytes()));
        }
    }

    static void loadChunks(Client client, String family, String key, List<Chunk> chunks) {
        assertThat(chunks).isNotEmpty();
        for (Chunk chunk : chunks) {
            client.send(family + ".LOADCHUNK " + key, chunk.iterator, chunk.data).expectOk();
        }
    }

    static long computeChecksum(List<Chunk> chunks) {
        var checksum = new CRC32();
        chunks.forEach(chunk -> checksum.update(chunk.data.toArray()));
        return checksum.getValue();
    }

    static long sum(Frame integers) {
        return integers.items().stream().mapToLong(Frame::asLong).sum();
    }
}
