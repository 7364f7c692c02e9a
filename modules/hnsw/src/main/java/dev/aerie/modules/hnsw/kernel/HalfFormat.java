package dev.aerie.modules.hnsw.kernel;

/**
 * A 16-bit floating-point format. It is decoded from the upper half of an int with a shift, a mask
 * and a multiplication that corrects the exponent's bias, all of which SIMD units have.
 */
public record HalfFormat(int shift, int mask, float factor) {
    public static final HalfFormat FLOAT16 = new HalfFormat(3, 0x8fff_e000, 0x1p112f);
    public static final HalfFormat BFLOAT16 = new HalfFormat(0, 0xffff_0000, 1);

    public float decodeUpperHalf(int word) {
        return Float.intBitsToFloat((word >> shift) & mask) * factor;
    }
}
