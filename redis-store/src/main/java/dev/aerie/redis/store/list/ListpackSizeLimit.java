package dev.aerie.redis.store.list;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;

/** How large one listpack of a list may grow, be it the whole list or one of its nodes. */
final class ListpackSizeLimit {
    private static final int SMALLEST_BYTES = 4 * 1024;
    private static final int LARGEST_STEP = -5;

    /** A limit on the count still needs one on the size. */
    private static final int BYTES_WHEN_COUNTING = 8 * 1024;

    private int maxBytes;
    private int maxCount;
    private int cap = Integer.MAX_VALUE;

    ListpackSizeLimit(Settings settings) {
        Setting.ofInt("list-max-listpack-size", -2, Integer.MIN_VALUE, Integer.MAX_VALUE)
                .alias("list-max-ziplist-size")
                .summary(
                        "The most elements in a packed list or a list's node;"
                                + " -1 to -5 limit it to 4, 8, 16, 32 or 64 KB instead.")
                .declareIn(settings)
                .follow(this::configure);
    }

    private void configure(int size) {
        maxBytes =
                size < 0
                        ? SMALLEST_BYTES << (-Math.max(size, LARGEST_STEP) - 1)
                        : BYTES_WHEN_COUNTING;
        maxCount = size < 0 ? Integer.MAX_VALUE : Math.max(size, 1);
    }

    /** See {@link ListType#capNodeBytes}. */
    void cap(int bytes) {
        cap = bytes == 0 ? Integer.MAX_VALUE : bytes;
    }

    int maxBytes() {
        return Math.min(maxBytes, cap);
    }

    boolean allows(long bytes, int count) {
        return bytes <= cap && allowsPacked(bytes, count);
    }

    boolean allowsPacked(long bytes, int count) {
        return bytes <= maxBytes && count <= maxCount;
    }

    /** Whether a list should be packed again. The margin keeps it from converting repeatedly. */
    boolean allowsShrinkToListpack(long bytes, int count) {
        return allowsPacked(maxCount == Integer.MAX_VALUE ? 2 * bytes : bytes, 2 * count);
    }
}
