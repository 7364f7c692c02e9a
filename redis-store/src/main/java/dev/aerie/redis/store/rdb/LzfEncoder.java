package dev.aerie.redis.store.rdb;

import com.ning.compress.BufferRecycler;
import com.ning.compress.lzf.impl.VanillaChunkEncoder;
import java.util.Arrays;

/** Writes bare LZF, as RDB holds it. The library's public methods add a frame. */
public final class LzfEncoder extends VanillaChunkEncoder {
    public LzfEncoder() {
        super(0, new BufferRecycler(), true);
    }

    /** Returns the capacity that the output for {@code inputBytes} may need. */
    public static int getMaxOutputBytes(int inputBytes) {
        return inputBytes + inputBytes / 32 + 8;
    }

    /** Forgets earlier input, so that the same input gives the same output again. */
    void reset() {
        Arrays.fill(_hashTable, 0);
    }

    /** Compresses to {@code output} from {@code outputOffset} on, and returns the end offset. */
    public int compress(byte[] input, int from, int to, byte[] output, int outputOffset) {
        return tryCompress(input, from, to, output, outputOffset);
    }
}
