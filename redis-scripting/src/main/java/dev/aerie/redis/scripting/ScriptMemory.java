package dev.aerie.redis.scripting;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.store.spi.AllocationBudget;

/** Limits the memory of the running Lua code, by {@code script-memory-limit} and by the budget. */
final class ScriptMemory {
    private final AllocationBudget budget;
    private final CallContext context;
    private final Setting<Long> memoryLimit;

    ScriptMemory(AllocationBudget budget, CallContext context, Settings settings) {
        this.budget = budget;
        this.context = context;
        memoryLimit =
                Setting.ofMemory("script-memory-limit", 1 << 30, 1 << 20, Long.MAX_VALUE)
                        .summary(
                                "The most memory that one run of a script may take, and the most for its reply.")
                        .declareIn(settings);
    }

    /**
     * Charges {@code bytes}, and returns whether the script may have them. A replayed one always
     * may.
     */
    boolean tryReserve(long bytes) {
        Invocation running = context.current();
        return budget.tryReserveHeap(bytes) || running == null || !running.hasClientOrigin();
    }

    long getLimitBytes() {
        return memoryLimit.get();
    }
}
