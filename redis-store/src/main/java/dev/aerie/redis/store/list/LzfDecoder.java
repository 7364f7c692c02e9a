package dev.aerie.redis.store.list;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Decodes LZF that this store has encoded, which every read of a compressed node waits for. Unlike
 * the library's decoder, it validates nothing and copies whole words, past the end of each run.
 */
final class LzfDecoder {
    /** The spare bytes that both arrays need after their content. */
    static final int SLACK_BYTES = Long.BYTES;

    private static final VarHandle WORD =
            MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

    /** A control byte holds a 3-bit length code, and 5 bits of a literal's length or a distance. */
    private static final int LOW_BITS = 5;

    private static final int LOW_MASK = (1 << LOW_BITS) - 1;
    private static final int LITERAL = 0;
    private static final int EXTENDED_LENGTH = 7;

    private LzfDecoder() {}

    static void decode(byte[] input, byte[] output, int outputLength) {
        int in = 0;
        for (int out = 0, length; out < outputLength; out += length) {
            int control = Byte.toUnsignedInt(input[in++]);
            int code = control >>> LOW_BITS;
            if (code == LITERAL) {
                length = control + 1;
                copyWords(input, in, output, out, length);
                in += length;
            } else {
                length = code + 2 + (code == EXTENDED_LENGTH ? Byte.toUnsignedInt(input[in++]) : 0);
                int distance =
                        ((control & LOW_MASK) << Byte.SIZE | Byte.toUnsignedInt(input[in++])) + 1;
                if (distance >= Long.BYTES) {
                    copyWords(output, out - distance, output, out, length);
                } else {
                    for (int i = out; i < out + length; i++) {
                        output[i] = output[i - distance];
                    }
                }
            }
        }
    }

    private static void copyWords(byte[] source, int from, byte[] target, int to, int length) {
        // A test of inequality keeps the compiler from unrolling a loop that runs once or twice.
        int end = (length + Long.BYTES - 1) & -Long.BYTES;
        int offset = 0;
        do {
            WORD.set(target, to + offset, (long) WORD.get(source, from + offset));
            offset += Long.BYTES;
        } while (offset != end);
    }
}
