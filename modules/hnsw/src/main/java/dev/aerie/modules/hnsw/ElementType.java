package dev.aerie.modules.hnsw;

/** The representation of a vector's elements. All are little-endian. */
public enum ElementType {
    FLOAT32(32),
    FLOAT64(64),
    FLOAT16(16),
    BFLOAT16(16),
    INT8(8),
    UINT8(8),
    /**
     * Signed bytes, where 127 stands for the vector's {@linkplain EncodedVector#setRange range}.
     */
    Q8(8),
    /** Bits in 64-bit words. The distance is twice the share that differs, whatever the metric. */
    BINARY(1);

    final int bitCount;

    ElementType(int bitCount) {
        this.bitCount = bitCount;
    }
}
