package dev.aerie.modules.hnsw.kernel;

/**
 * A query against 16-bit words. The term of word i is {@code word * wordFactors[i] + (word >> 8) *
 * highFactors[i] + addends[i]}, truncated to an unsigned 16-bit number.
 */
public final class WordFactors {
    public final short[] wordFactors;
    public final short[] highFactors;
    public final short[] addends;

    public WordFactors(int wordCount) {
        wordFactors = new short[wordCount];
        highFactors = new short[wordCount];
        addends = new short[wordCount];
    }
}
