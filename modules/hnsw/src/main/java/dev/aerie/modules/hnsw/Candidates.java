package dev.aerie.modules.hnsw;

/** Packs a distance and a slot into a long, whose signed order is by distance and then by slot. */
final class Candidates {
    private Candidates() {}

    static long pack(double distance, int slot) {
        return (long) flipNegative(Float.floatToRawIntBits((float) distance)) << 32 | slot;
    }

    static int getSlot(long candidate) {
        return (int) candidate;
    }

    static float getDistance(long candidate) {
        return Float.intBitsToFloat(flipNegative((int) (candidate >> 32)));
    }

    /** Converts between the bits of a float and an int of the same order. */
    private static int flipNegative(int bits) {
        return bits ^ ((bits >> 31) >>> 1);
    }
}
