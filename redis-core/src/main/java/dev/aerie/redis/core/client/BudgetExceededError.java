package dev.aerie.redis.core.client;

import dev.aerie.redis.core.memory.MemoryBudget;

/**
 * Aborts a command, before its first write, for which the {@link MemoryBudget} has no memory. It is
 * no {@code CommandException}, since handlers catch those to test a key's type.
 */
public final class BudgetExceededError extends OutOfMemoryError {
    private final long requestedBytes;
    private final long missingBytes;

    /** {@code missingBytes} is {@link MemoryBudget#UNAVAILABLE} if evicting keys cannot help. */
    public BudgetExceededError(long requestedBytes, long missingBytes) {
        super("The memory budget cannot grant " + requestedBytes + " bytes");
        this.requestedBytes = requestedBytes;
        this.missingBytes = missingBytes;
    }

    public long requestedBytes() {
        return requestedBytes;
    }

    public long missingBytes() {
        return missingBytes;
    }
}
