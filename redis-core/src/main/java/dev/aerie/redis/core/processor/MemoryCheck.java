package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.BudgetExceededError;
import dev.aerie.redis.core.client.Invocation;
import org.jspecify.annotations.Nullable;

/** The memory limits, as the command path uses them. */
public interface MemoryCheck {
    /** Whether calls must go through {@link #findMemoryError}. */
    boolean isLimited();

    /**
     * Evicts keys if necessary, and returns the error with which to reject {@code call}, if any.
     */
    @Nullable String findMemoryError(Invocation call);

    /**
     * As {@link #findMemoryError}, for a call of a script or a transaction. Nothing is evicted. If
     * {@code appliesMaxMemory}, that limit counts as it did when the outer call began.
     */
    @Nullable String findNestedMemoryError(Invocation call, boolean appliesMaxMemory);

    /** Frees memory for {@code call}, which {@code failure} has aborted. Returns whether it did. */
    boolean tryFreeForRetry(Invocation call, BudgetExceededError failure);
}
