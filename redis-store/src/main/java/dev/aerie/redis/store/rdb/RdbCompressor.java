package dev.aerie.redis.store.rdb;

/**
 * Compresses the strings that an {@link RdbOutput} has recorded. A compression attempt costs more
 * than all the rest of saving, so after a run of short strings that would not shrink, it tries only
 * some of them.
 */
public final class RdbCompressor {
    private static final int MIN_SAVED_BYTES = 5;
    private static final int SHORT_STRING_BYTES = 1024;
    private static final int FAILURES_PER_SKIP = 8;
    private static final int MAX_SKIPPED = 32;

    private final LzfEncoder lzf = new LzfEncoder();
    private final RdbOutput result = new RdbOutput(0);
    private byte[] packed = {};
    private int failures;
    private int toSkip;

    /** Returns the same RDB in fewer bytes, valid until the next call, or else the input. */
    public RdbOutput compress(RdbOutput input) {
        result.clear();
        int copied = 0;
        for (int i = 0; i < input.markCount(); i += 2) {
            int from = input.mark(i);
            int length = input.mark(i + 1) - from;
            int packedLength = tryCompress(input.array(), from, length);
            if (packedLength <= length - MIN_SAVED_BYTES) {
                result.putRaw(input.array(), copied, from - RdbOutput.lengthBytes(length));
                result.putByte(RdbLengthCodes.LZF);
                result.putLength(packedLength);
                result.putLength(length);
                result.putRaw(packed, 0, packedLength);
                copied = from + length;
            }
        }
        if (copied == 0) {
            return input;
        }
        result.putRaw(input.array(), copied, input.size());
        return result;
    }

    /** Forgets what it has seen, so that the same input gives the same output again. */
    public void reset() {
        failures = 0;
        toSkip = 0;
        lzf.reset();
    }

    private int tryCompress(byte[] input, int from, int length) {
        if (toSkip > 0 && length <= SHORT_STRING_BYTES) {
            toSkip--;
            return length;
        }
        int worstBytes = LzfEncoder.getMaxOutputBytes(length);
        if (packed.length < worstBytes) {
            packed = new byte[Math.max(worstBytes, 2 * packed.length)];
        }
        int packedLength = lzf.compress(input, from, from + length, packed, 0);
        failures =
                packedLength <= length - MIN_SAVED_BYTES
                        ? 0
                        : Math.min(failures + 1, FAILURES_PER_SKIP * MAX_SKIPPED);
        toSkip = failures / FAILURES_PER_SKIP;
        return packedLength;
    }
}
