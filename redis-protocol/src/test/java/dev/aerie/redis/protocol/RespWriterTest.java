package dev.aerie.redis.protocol;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RespWriterTest {
    private final ChunkPool pool = new ChunkPool();
    private final OutputBuffer output = new OutputBuffer(pool, () -> {});
    private final RespWriter writer = new RespWriter(output, _ -> {});
    private final Random random = new Random(1);

    @Test
    void writesEachMeaningInBothProtocols() {
        writeOneOfEach();
        assertThat(sent()).isEqualTo("*2\r\n$3\r\n1.5\r\n:1\r\n*2\r\n$-1\r\n*-1\r\n$2\r\nhi\r\n");
        writer.setResp3(true);
        writeOneOfEach();
        assertThat(sent()).isEqualTo("%1\r\n,1.5\r\n#t\r\n~2\r\n_\r\n_\r\n=6\r\ntxt:hi\r\n");
    }

    private void writeOneOfEach() {
        writer.map(1);
        writer.number(1.5);
        writer.bool(true);
        writer.set(2);
        writer.nullValue();
        writer.nullArray();
        writer.verbatim("txt", Bytes.of("hi"));
    }

    @Test
    void textCannotEndItsLine() {
        writer.status("a\r\n+b");
        writer.error("ERR " + "x".repeat(40) + "\r\n+OK");
        assertThat(sent()).isEqualTo("+a  +b\r\n-ERR " + "x".repeat(40) + "  +OK\r\n");
    }

    @Test
    void lateSizesAndRollbacksWorkAcrossChunks() {
        for (int round = 0; round < 60; round++) {
            String expected = writeAny(3);
            long kept = output.size();
            writer.begin();
            writeAny(3);
            writer.rollBack(kept);
            expected += writeAny(2);
            assertThat(sent()).isEqualTo(expected);
        }
        output.release();
        assertThat(pool.usedBytes()).isZero();
    }

    private String writeAny(int depth) {
        if (depth == 0 || random.nextInt(4) == 0) {
            String text = "x".repeat(random.nextInt(random.nextInt(8) == 0 ? 100_000 : 50));
            writer.bulk(text);
            return "$" + text.length() + "\r\n" + text + "\r\n";
        }
        int size = random.nextInt(5);
        var expected = new StringBuilder("*" + size + "\r\n");
        writer.begin();
        for (int i = 0; i < size; i++) {
            expected.append(writeAny(depth - 1));
        }
        writer.endArray(size);
        return expected.toString();
    }

    /** Drains the buffer through a socket that takes a random part of each write. */
    private String sent() {
        var text = new StringBuilder();
        while (!output.isEmpty()) {
            output.sendTo(
                    (bytes, offset, length) -> {
                        int taken = Math.min(length, random.nextInt(90_000));
                        text.append(
                                new String(
                                        bytes.asSlice(offset, taken).toArray(JAVA_BYTE),
                                        ISO_8859_1));
                        return taken;
                    },
                    Long.MAX_VALUE);
        }
        return text.toString();
    }
}
