package dev.aerie.redis.store.memory;

/**
 * The allocator's size classes: multiples of 4 up to 128 bytes, where most records are, and then
 * sixteen for each doubling, so that rounding up wastes 3% on average.
 */
final class SizeClasses {
    private static final int MIN_BYTES = 8;
    private static final int FINE_LIMIT_BYTES = 128;
    private static final int FINE_CLASSES = FINE_LIMIT_BYTES / 4 + 1;
    private static final int STEP_BITS = 4;
    private static final int STEPS = 1 << STEP_BITS;
    private static final int FIRST_SHIFT = 3;

    private SizeClasses() {}

    static int classOf(long bytes) {
        if (bytes <= FINE_LIMIT_BYTES) {
            return (Math.max((int) bytes, MIN_BYTES) + 3) >> 2;
        }
        int shift = Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes - 1) - STEP_BITS;
        return FINE_CLASSES + (shift - FIRST_SHIFT - 1) * STEPS + (int) ((bytes - 1) >> shift);
    }

    static long bytesOf(int sizeClass) {
        if (sizeClass < FINE_CLASSES) {
            return Math.max(4L * sizeClass, MIN_BYTES);
        }
        int step = sizeClass - FINE_CLASSES;
        return (long) (STEPS + step % STEPS + 1) << (step / STEPS + FIRST_SHIFT);
    }
}
