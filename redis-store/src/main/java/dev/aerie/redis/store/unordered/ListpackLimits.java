package dev.aerie.redis.store.unordered;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.store.keyspace.RecordLayout;

/** How much a listpack may hold before its set or hash is converted to the hashtable encoding. */
public record ListpackLimits(Setting<Long> maxEntries, Setting<Long> maxElementBytes) {
    /**
     * A hard limit, regardless of the settings. It leaves a record capacity for an expiration time
     * on every field, and for an intset to widen.
     */
    public static final int MAX_PACKED_BYTES = RecordLayout.MAX_VALUE_BYTES / 5;

    public boolean allowsCount(long count) {
        return count <= maxEntries.get();
    }

    /** Whether a loaded {@code listpack} of {@code memberCount} members may be stored as it is. */
    public boolean allows(Bytes listpack, int memberCount, int longestElementBytes) {
        return allowsCount(memberCount)
                && longestElementBytes <= maxElementBytes.get()
                && listpack.length() <= MAX_PACKED_BYTES;
    }

    /** Whether the element may join a listpack that has this many bytes. */
    public boolean allows(Bytes element, int packedBytes) {
        return element.length() <= Math.min(maxElementBytes.get(), MAX_PACKED_BYTES - packedBytes);
    }
}
