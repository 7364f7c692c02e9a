package dev.aerie.redis.store.array;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntaxes;

/** The settings that choose the size and the encoding of an array's slices. */
final class ArraySettings {
    private final Setting<Integer> sliceSize;
    private final Setting<Integer> maxSparseCount;
    private final Setting<Integer> minDenseCount;

    ArraySettings(Settings settings) {
        sliceSize =
                Setting.of("array-slice-size", 4096, (text, _) -> parseSliceSize(text))
                        .summary(
                                "The number of indexes in each slice of a new array: a power of two from 256 to 65536.")
                        .declareIn(settings);
        maxSparseCount =
                Setting.ofInt("array-sparse-kmax", 10, 0, 256)
                        .summary(
                                "An array's slice with more elements becomes dense. 0 makes every slice dense.")
                        .declareIn(settings);
        minDenseCount =
                Setting.ofInt("array-sparse-kmin", 5, 0, 256)
                        .summary(
                                "A dense slice with fewer elements becomes sparse, if that saves memory.")
                        .declareIn(settings);
        maxSparseCount.onChange(_ ->
                checkThresholds(
                        "array-sparse-kmax must be greater than array-sparse-kmin when non-zero"));
        minDenseCount.follow(
                _ -> checkThresholds("array-sparse-kmin must be less than array-sparse-kmax"));
    }

    private static int parseSliceSize(String text) {
        int size = (int) Syntaxes.parseInteger(text, 256, 65_536);
        if (Integer.bitCount(size) != 1) {
            throw new SettingException("array-slice-size must be a power of two");
        }
        return size;
    }

    private void checkThresholds(String message) {
        if (getMaxSparseCount() > 0 && getMinDenseCount() >= getMaxSparseCount()) {
            throw new SettingException(message);
        }
    }

    int getSliceBits() {
        return Integer.numberOfTrailingZeros(sliceSize.get());
    }

    int getMaxSparseCount() {
        return maxSparseCount.get();
    }

    int getMinDenseCount() {
        return minDenseCount.get();
    }
}
