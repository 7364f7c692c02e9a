package dev.aerie.bench.workload;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.generateValue;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.bench.client.OutputSource;
import dev.aerie.bench.client.ReplyScanner;
import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.data.Scale;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RenderingTest {
    @Test
    void commandIsEncodedAsArrayOfBulkStrings() {
        var requests = new RequestBuffer().add("SET", formatKey(42), "").add("EXPIRE", "k", -10);
        assertThat(decodeText(requests.createView()))
                .isEqualTo(
                        "*3\r\n$3\r\nSET\r\n$16\r\nkey:000000000042\r\n$0\r\n\r\n*3\r\n$6\r\nEXPIRE\r\n$1\r\nk\r\n$3\r\n-10\r\n");
        assertThat(requests.getCommandCount()).isEqualTo(2);
    }

    @Test
    void bufferGrowthPreservesContents() {
        String large = generateValue(7, 100_000);
        assertThat(decodeText(new RequestBuffer().add("A").add(large).createView()))
                .isEqualTo("*1\r\n$1\r\nA\r\n*1\r\n$100000\r\n" + large + "\r\n");
    }

    @Test
    void batchContainsWholeSteps() throws IOException {
        var rendered =
                new RenderedWorkload(
                        (out, sampler) -> out.add("A").add(sampler.getStepIndex()), 6, 3);
        assertThat(rendered.getBatchCount()).isEqualTo(3);
        assertThat(rendered.getCommandsPerBatch()).isEqualTo(4);
        ByteBuffer window = rendered.newWindow();
        assertThat(decodeText(rendered.selectBatch(window, 2)))
                .isEqualTo(
                        decodeText(
                                new RequestBuffer().add("A").add(4).add("A").add(5).createView()));
        assertThat(decodeText(rendered.selectBatch(window, 0)))
                .isEqualTo(
                        decodeText(
                                new RequestBuffer().add("A").add(0).add("A").add(1).createView()));
    }

    @Test
    void smallAndLargeBatchesAreSentExactlyOnce() throws IOException {
        for (int size : new int[] {10, 300_000}) {
            try (var rendered =
                    new RenderedWorkload(
                            (out, sampler) -> out.add(generateValue(sampler.getStepIndex(), size)),
                            3,
                            1)) {
                OutputSource output =
                        rendered.createOutputSource(rendered.selectBatch(rendered.newWindow(), 1));
                var sent = new ByteArrayOutputStream();
                output.writeTo(Channels.newChannel(sent));
                assertThat(output.writeTo(Channels.newChannel(sent))).isZero();
                assertThat(sent.toString(ISO_8859_1))
                        .isEqualTo(
                                decodeText(
                                        new RequestBuffer()
                                                .add(generateValue(1, size))
                                                .createView()));
            }
        }
    }

    @Test
    void nextShuffledReturnsPermutationOfAllKeys() {
        var sampler = new IndexSampler(100);
        List<Integer> sampled =
                Stream.generate(() -> sampler.nextShuffled(100)).limit(100).toList();
        List<Integer> keys = IntStream.range(0, 100).boxed().toList();
        assertThat(sampled).containsExactlyInAnyOrderElementsOf(keys).isNotEqualTo(keys);
    }

    @Test
    void recurringIndexRepeatsAfterHalfOfTheSteps() {
        var sampler = new IndexSampler(100);
        var indexes = new ArrayList<Integer>();
        for (; sampler.getStepIndex() < 100; sampler.advanceStep()) {
            indexes.add(sampler.getRecurring(100));
        }
        assertThat(indexes.subList(0, 50))
                .doesNotHaveDuplicates()
                .isEqualTo(indexes.subList(50, 100));
    }

    @Test
    void batchCommandCountEqualsDepthForEveryWorkload() throws IOException {
        List<Workload> workloads = ThroughputWorkloads.createAll(new Scale(0.001));
        assertThat(workloads).extracting(Workload::name).doesNotHaveDuplicates();
        for (Workload workload : workloads) {
            RenderedWorkload rendered = workload.withStepCount(2 * workload.depth()).render();
            assertThat(rendered.getCommandsPerBatch())
                    .as(workload.name())
                    .isEqualTo(workload.depth());
            for (int batch = 0; batch < rendered.getBatchCount(); batch++) {
                ByteBuffer bytes = rendered.selectBatch(rendered.newWindow(), batch).slice();
                var scanner = new ReplyScanner();
                scanner.expectReplies(workload.depth());
                scanner.scan(bytes, bytes.limit());
                assertThat(scanner.isComplete()).as(workload.name()).isTrue();
            }
            rendered.close();
        }
    }

    private static String decodeText(ByteBuffer bytes) {
        return ISO_8859_1.decode(bytes).toString();
    }
}
