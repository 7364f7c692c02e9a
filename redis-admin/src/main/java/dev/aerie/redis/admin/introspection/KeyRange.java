package dev.aerie.redis.admin.introspection;

import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.KeySpec.AtIndex;
import dev.aerie.redis.api.KeySpec.Range;
import java.util.List;

/**
 * The legacy first key, last key and step of COMMAND INFO, derived from the key specs.
 *
 * @param movable whether the range misses keys, so that a client must ask COMMAND GETKEYS
 */
record KeyRange(int first, int last, int step, boolean movable) {
    static KeyRange of(List<KeySpec> specs) {
        var range = new KeyRange(0, 0, 0, false);
        for (KeySpec spec : specs) {
            range = range.extendedBy(spec, specs.size() == 1);
        }
        return range;
    }

    /** Several specs make one range only where their keys stand side by side. */
    private KeyRange extendedBy(KeySpec spec, boolean isOnlySpec) {
        if (spec.start() instanceof AtIndex(int index)
                && spec.extent() instanceof Range(int lastOffset, int stride, _)
                && (isOnlySpec || stride == 1)
                && (first == 0 || index == last + 1)) {
            return new KeyRange(
                    first == 0 ? index : first,
                    lastOffset < 0 ? lastOffset : index + lastOffset,
                    stride,
                    movable || spec.flags().contains(KeyFlag.INCOMPLETE));
        }
        return new KeyRange(first, last, step, true);
    }
}
