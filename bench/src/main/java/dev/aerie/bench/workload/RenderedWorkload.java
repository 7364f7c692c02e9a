package dev.aerie.bench.workload;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.aerie.bench.client.OutputSource;
import dev.aerie.bench.client.RequestBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * A workload's requests, encoded before timing starts and split into batches of one pipeline each.
 */
public final class RenderedWorkload implements AutoCloseable {
    /** Renders one step: a sequence of commands that leaves the dataset's size unchanged. */
    @FunctionalInterface
    public interface StepRenderer {
        void render(RequestBuffer out, IndexSampler sampler);
    }

    /** From this batch size, copying into the socket takes longer than the server's processing. */
    private static final int LARGE_BATCH_BYTES = 256 * 1024;

    private final RequestBuffer requests = new RequestBuffer();
    private final int[] batchOffsets;
    private final int commandsPerBatch;

    /** A file copy of the requests for zero-copy sends, or null if batches are small. */
    private final @Nullable FileChannel file;

    /**
     * Renders {@code stepCount} steps, rounded up to whole batches. All steps must have the same
     * command count. A batch is the minimum number of steps with at least {@code depth} commands.
     */
    RenderedWorkload(StepRenderer step, int stepCount, int depth) throws IOException {
        var sample = new RequestBuffer();
        step.render(sample, new IndexSampler(1));
        int stepsPerBatch = Math.ceilDiv(depth, sample.getCommandCount());
        int batchCount = Math.ceilDiv(stepCount, stepsPerBatch);
        commandsPerBatch = stepsPerBatch * sample.getCommandCount();
        batchOffsets = new int[batchCount + 1];

        // Reserve 16 extra bytes per step, since numeric arguments vary in length.
        requests.reserve((sample.getSizeBytes() + 16L) * batchCount * stepsPerBatch);
        var sampler = new IndexSampler(batchCount * stepsPerBatch);
        for (int batchIndex = 1; batchIndex <= batchCount; batchIndex++) {
            for (int i = 0; i < stepsPerBatch; i++) {
                step.render(requests, sampler);
                sampler.advanceStep();
            }
            batchOffsets[batchIndex] = requests.getSizeBytes();
        }
        file = batchOffsets[1] < LARGE_BATCH_BYTES ? null : copyToTempFile(requests.createView());
    }

    public int getBatchCount() {
        return batchOffsets.length - 1;
    }

    public int getCommandsPerBatch() {
        return commandsPerBatch;
    }

    /** Returns a new view of the requests, for {@link #selectBatch}. */
    public ByteBuffer newWindow() {
        return requests.createView();
    }

    /** Sets the position and limit of {@code window} to the bounds of {@code batchIndex}. */
    public ByteBuffer selectBatch(ByteBuffer window, int batchIndex) {
        return window.limit(batchOffsets[batchIndex + 1]).position(batchOffsets[batchIndex]);
    }

    /** Returns a source of the batch that {@code window} currently selects. */
    public OutputSource createOutputSource(ByteBuffer window) {
        return file == null ? OutputSource.of(window) : OutputSource.of(window, file);
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private static FileChannel copyToTempFile(ByteBuffer bytes) throws IOException {
        var copy =
                FileChannel.open(
                        Files.createTempFile("aerie-bench-", ".resp"),
                        READ,
                        WRITE,
                        DELETE_ON_CLOSE);
        while (bytes.hasRemaining()) {
            copy.write(bytes);
        }
        return copy;
    }
}
