package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.host.MemoryAccount;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.memory.MemoryBudget;
import dev.aerie.redis.core.memory.MemoryLimit;

/** Adds one module's memory to the server's total and to its budget. */
final class ModuleMemoryAccount implements MemoryAccount {
    private final MemoryAccounting accounting;
    private final MemoryBudget budget;
    private final MemoryLimit limit;
    private long heapBytes;
    private long offHeapBytes;

    ModuleMemoryAccount(MemoryAccounting accounting, MemoryBudget budget, MemoryLimit limit) {
        this.limit = limit;
        this.accounting = accounting;
        this.budget = budget;
    }

    @Override
    public void addHeap(long bytes) {
        add(bytes, 0);
    }

    @Override
    public void addOffHeap(long bytes) {
        add(0, bytes);
    }

    @Override
    public boolean isExhausted() {
        return limit.isExhausted();
    }

    @Override
    public long getLimitBytes() {
        return limit.getMaxMemoryBytes();
    }

    /** Releases what the module has not released itself. */
    void releaseAll() {
        add(-heapBytes, -offHeapBytes);
    }

    private void add(long heapDelta, long offHeapDelta) {
        heapBytes += heapDelta;
        offHeapBytes += offHeapDelta;
        accounting.addModuleBytes(heapDelta, offHeapDelta);
        if (heapDelta + offHeapDelta > 0) {
            budget.charge(heapDelta + offHeapDelta);
        }
    }
}
