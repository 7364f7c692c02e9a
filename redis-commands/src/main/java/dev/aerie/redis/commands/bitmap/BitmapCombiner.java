package dev.aerie.redis.commands.bitmap;

import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapChunk;
import java.util.Arrays;

/**
 * Applies a {@link BitOperation} chunk by chunk, and skips the chunks in which the result has no
 * set bit for lack of a source. Shorter sources count as padded with zeros.
 */
final class BitmapCombiner {
    private final BitmapChunk result = new BitmapChunk();
    private final BitmapChunk operand = new BitmapChunk();

    /** For ONE, the bits that are set in any source so far. */
    private final BitmapChunk seen = new BitmapChunk();

    /** Stores a result of {@code byteLength} in the empty {@code target}. */
    void combine(
            BitOperation operation, BitSequence[] sources, long byteLength, BitSequence target) {
        target.growTo(byteLength);
        var nextChunks = new long[sources.length];
        Arrays.fill(nextChunks, -1);
        long chunkCount = Math.ceilDiv(byteLength, BitmapChunk.BYTES);
        for (long index = findCandidate(operation, sources, nextChunks, 0);
                index < chunkCount;
                index = findCandidate(operation, sources, nextChunks, index + 1)) {
            combineChunks(operation, sources, nextChunks, index);
            if (operation == BitOperation.NOT) {
                result.not(
                        (int) Math.min(byteLength - index * BitmapChunk.BYTES, BitmapChunk.BYTES));
            }
            target.writeChunk(index, result);
        }
    }

    /**
     * Returns the first chunk from {@code start} on in which the result may have a set bit, and
     * advances {@code nextChunks} to each source's first chunk from there on.
     */
    private static long findCandidate(
            BitOperation operation, BitSequence[] sources, long[] nextChunks, long start) {
        for (long index = start; index != BitSequence.NO_CHUNK; ) {
            long lowest = BitSequence.NO_CHUNK;
            long highest = index;
            for (int i = 0; i < sources.length; i++) {
                if (nextChunks[i] < index) {
                    nextChunks[i] = sources[i].findChunk(index);
                }
                lowest = Math.min(lowest, nextChunks[i]);
                highest = Math.max(highest, nextChunks[i]);
            }
            long candidate =
                    switch (operation) {
                        case NOT -> index;
                        case AND -> highest;
                        case DIFF, ANDOR -> nextChunks[0];
                        case OR, XOR, DIFF1, ONE -> lowest;
                    };
            if (candidate <= lowest) {
                return candidate;
            }
            index = candidate;
        }
        return BitSequence.NO_CHUNK;
    }

    private void combineChunks(
            BitOperation operation, BitSequence[] sources, long[] nextChunks, long index) {
        // These two start from the union of the other sources, and apply the first one last.
        boolean endsWithFirst = operation == BitOperation.DIFF1 || operation == BitOperation.ANDOR;
        int start = endsWithFirst ? 1 : 0;
        sources[start].readChunk(index, result);
        if (operation == BitOperation.ONE) {
            sources[start].readChunk(index, seen);
        }
        for (int i = start + 1; i < sources.length; i++) {
            if (nextChunks[i] == index) {
                sources[i].readChunk(index, operand);
                applyOperand(endsWithFirst ? BitOperation.OR : operation);
            }
        }
        if (endsWithFirst) {
            sources[0].readChunk(index, operand);
            applyOperand(operation == BitOperation.DIFF1 ? BitOperation.DIFF : BitOperation.AND);
        }
    }

    private void applyOperand(BitOperation operation) {
        switch (operation) {
            case AND -> result.and(operand);
            case XOR -> result.xor(operand);
            case DIFF -> result.andNot(operand);
            case ONE -> {
                result.andNot(operand);
                operand.andNot(seen);
                result.or(operand);
                seen.or(operand);
            }
            default -> result.or(operand);
        }
    }
}
