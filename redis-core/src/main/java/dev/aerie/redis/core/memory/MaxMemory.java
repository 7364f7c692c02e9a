package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;

/** The setting {@code maxmemory}. */
final class MaxMemory {
    private final MemoryAccounting usage;
    private final Setting<Long> setting;
    private long limitBytes;

    MaxMemory(Settings settings, MemoryAccounting usage, Store store, Log log) {
        this.usage = usage;
        setting =
                Setting.ofMemory("maxmemory", 0, 0, Long.MAX_VALUE)
                        .summary("The memory limit for data and client buffers; 0 for no limit.")
                        .declareIn(settings);
        setting.follow(bytes -> {
            limitBytes = bytes;
            if (bytes != 0 && bytes < store.usedBytes()) {
                log.warning(
                        "maxmemory is now below the "
                                + store.usedBytes()
                                + " bytes of data: keys will be evicted, or writes rejected");
            }
        });
    }

    /** Returns the limit, or 0 if there is none. */
    long getLimitBytes() {
        return limitBytes;
    }

    /** Returns how far the counted memory exceeds the limit: 0 or less if it does not. */
    long getExcessBytes() {
        return limitBytes == 0 ? 0 : usage.getCountedBytes() - limitBytes;
    }

    /** Whether the counted memory is at least {@code bytes} below the limit, if there is one. */
    boolean hasFreeBytes(long bytes) {
        return limitBytes == 0 || getExcessBytes() <= -bytes;
    }

    /** Calls {@code observer} now, and after each change of the limit. */
    void follow(Runnable observer) {
        setting.follow(_ -> observer.run());
    }
}
