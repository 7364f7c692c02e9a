package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.BudgetExceededError;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the process below the limit of its container or machine, where the kernel would kill it.
 *
 * <p>Whatever allocates in proportion to the data or to a request charges this budget first. A
 * charge only subtracts from a credit. When the credit is spent, the process's real size is
 * measured and a fraction of the free memory becomes the next credit. So nothing is ever released,
 * garbage counts until it is collected, and a charge that is several times too low is still safe.
 *
 * <p>Stored data may grow to the write limit, a margin below the system's limit. Replies, scripts
 * and other transient memory may use a part of the margin too, so that a full server still serves
 * reads. The rest is for the JVM, and for commands that can no longer be aborted.
 */
public final class MemoryBudget implements AllocationBudget {
    /** The missing bytes of a request that the heap's limit or the kernel denies. */
    static final long UNAVAILABLE = Long.MAX_VALUE / 4;

    /** A server that allocates less never looks its limit up, which takes a while. */
    private static final long SMALL_SERVER_BYTES = 4 << 20;

    /** A command that needs no more than this is never aborted. */
    private static final long MIN_CREDIT_BYTES = 64 << 10;

    /** Well within the reserve from which the store finishes a write that the kernel denies. */
    private static final long MAX_CREDIT_BYTES = 16 << 20;

    private static final int FREE_BYTES_PER_CREDIT_BYTE = 8;
    private static final int KEPT_BUFFER_DIVISOR = 64;

    /** More than the JVM takes beside its heap. */
    private static final long JVM_BYTES = 128 << 20;

    /** With more free memory than this, an estimate replaces the measurement. */
    private static final long MEASURED_FREE_BYTES = 1 << 30;

    /** The heap that stays free for other threads, and for allocations that are not charged. */
    private static final long HEAP_MARGIN_BYTES = 16 << 20;

    private final Log log;
    private final CallContext context;
    private final ClientRegistry clients;
    private final Store store;
    private final MemoryAccounting accounting;
    private Runnable onMeasured = () -> {};
    private LongSupplier argumentHeapBytes = () -> 0;
    private Runnable releaseArguments = () -> {};
    private @Nullable CompletableFuture<Long> limitLookup;
    private @Nullable BooleanSupplier heapCollector;
    private long limitBytes = UNAVAILABLE;
    private long creditBytes = SMALL_SERVER_BYTES;

    /** The credit of {@link #charge} alone, which must not renew that of a reservation. */
    private long chargeCreditBytes = SMALL_SERVER_BYTES;

    /** The size of the process without the store, at the last measurement. */
    private long otherBytes;

    /** Whether a measurement has ever worked. One fails while no file descriptor is free. */
    private boolean measured;

    MemoryBudget(
            Store store,
            MemoryAccounting accounting,
            ClientRegistry clients,
            CallContext context,
            Log log) {
        this.log = log;
        this.store = store;
        this.context = context;
        this.clients = clients;
        this.accounting = accounting;

        store.onExhausted(() -> {
            creditBytes = 0;
            onMeasured.run();
            log.warning(
                    "The OS has denied a memory allocation. Writes that need more memory now fail.");
        });
    }

    /**
     * Declares that the server has the heap to itself. {@code collector} runs a full collection if
     * that is likely to free much, and returns whether it did.
     */
    public void setHeapCollector(BooleanSupplier collector) {
        heapCollector = collector;
    }

    /** Sets what runs after each measurement, possibly in the middle of an allocation. */
    void setMeasurementListener(Runnable listener) {
        onMeasured = listener;
    }

    /** Declares the heap of requests' argument views: its size, and how to release the unused. */
    public void setArgumentHeap(LongSupplier sizeBytes, Runnable releaseUnused) {
        argumentHeapBytes = sizeBytes;
        releaseArguments = releaseUnused;
    }

    @Override
    public void charge(long bytes) {
        long remainingBytes = creditBytes - bytes;
        chargeCreditBytes -= bytes;
        if (chargeCreditBytes < 0 && isLimitKnown(bytes)) {
            measure(bytes);
        }
        creditBytes = remainingBytes;
    }

    @Override
    public void reserve(long bytes) {
        creditBytes -= bytes;
        if (creditBytes < 0) {
            reserveBeyondCredit(bytes);
        }
    }

    private void reserveBeyondCredit(long bytes) {
        Invocation call = context.current();
        long missingBytes = reclaim(bytes, call == null || !call.entry().has(Flag.DENYOOM));
        if (!store.canAllocate(bytes) || getFreeHeapBytes() < 0) {
            missingBytes = UNAVAILABLE;
        }
        if (missingBytes > 0
                && call != null
                && call.isAbortable()
                && (bytes > MIN_CREDIT_BYTES || call.markOverBudget())) {
            throw new BudgetExceededError(bytes, missingBytes);
        }
    }

    @Override
    public boolean tryReserveHeap(long bytes) {
        return reserveHeap(bytes) <= 0;
    }

    /** As {@link #tryReserveHeap}, but returns how many bytes are missing: 0 or less if none. */
    long reserveHeap(long bytes) {
        creditBytes -= bytes;
        if (creditBytes >= 0) {
            return 0;
        }
        if (getFreeHeapBytes() < bytes) {
            reclaimHeap();
        }
        long missingBytes = reclaim(bytes, true);
        return getFreeHeapBytes() < bytes ? UNAVAILABLE : missingBytes;
    }

    @Override
    public boolean isNearLimit() {
        return getFreeBytes() < 0 || store.isExhausted();
    }

    /**
     * Whether an unused buffer of {@code bytes} is small enough to be kept for the next request.
     */
    boolean isWorthKeeping(long bytes) {
        return bytes < limitBytes / KEPT_BUFFER_DIVISOR;
    }

    /** The system's limit, which is practically infinite until it has been looked up. */
    long getLimitBytes() {
        return limitBytes;
    }

    /** The distance from the write limit to the system's limit. */
    long getMarginBytes() {
        return Math.clamp(limitBytes / 20, 40 << 20, 1 << 30);
    }

    /** The part of the margin that transient memory may use. */
    long getTransientBytes() {
        return getMarginBytes() * 3 / 10;
    }

    /** The distance to the write limit, which is negative past it. */
    long getFreeBytes() {
        return limitBytes - getMarginBytes() - otherBytes - store.touchedBytes();
    }

    /**
     * Frees garbage until {@code bytes} fit, and returns how many are still missing: 0 or less if
     * none. It may be called in the middle of a command.
     */
    long reclaim(long bytes, boolean isTransient) {
        if (!isLimitKnown(bytes)) {
            return 0;
        }
        long neededBytes = bytes - (isTransient ? getTransientBytes() : 0);
        measure(bytes);
        if (getMissingBytes(neededBytes) > 0) {
            store.releaseMemory(getMissingBytes(neededBytes));
        }
        if (getMissingBytes(neededBytes) > 0 || getFreeHeapBytes() < 0) {
            reclaimHeap();
        }
        renewCredit(bytes);
        return getMissingBytes(neededBytes);
    }

    /** A list of a command's objects grows in one uncharged step, by a fraction of their size. */
    private long getMissingBytes(long neededBytes) {
        long commandHeapBytes =
                heapCollector == null || context.current() == null
                        ? 0
                        : getUnaccountedHeapBytes() - HEAP_MARGIN_BYTES;
        return neededBytes + Math.max(0, commandHeapBytes / 4) - getFreeBytes();
    }

    /** The heap that no client or subsystem accounts for: garbage, and a command's own objects. */
    public long getUnaccountedHeapBytes() {
        return getUsedHeapBytes()
                - clients.getHeapBytes()
                - clients.getChunkPool().getFreeBytes()
                - argumentHeapBytes.getAsLong()
                - accounting.getSubsystemHeapBytes();
    }

    private static long getUsedHeapBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** The cron task. */
    void refresh() {
        if (store.isExhausted()) {
            store.restoreEmergencyReserve();
            if (!store.isExhausted()) {
                log.notice("Memory allocations succeed again");
            }
        }
        if (limitLookup != null && limitLookup.isDone()) {
            limitBytes = limitLookup.join();
            measure(0);
        } else if (limitLookup == null && accounting.getUsedBytes() > SMALL_SERVER_BYTES) {
            var _ = startLookup();
        }
    }

    private void reclaimHeap() {
        clients.releaseUnusedBuffers();
        releaseArguments.run();
        collectHeap();
    }

    /** Runs a full collection if the server owns the heap and much of it is garbage. */
    void collectHeap() {
        if (heapCollector != null && heapCollector.getAsBoolean()) {
            measure(0);
        }
    }

    /** The first call only starts the lookup, unless {@code bytes} are too many to go unchecked. */
    private boolean isLimitKnown(long bytes) {
        if (limitLookup == null && bytes < MAX_CREDIT_BYTES) {
            var _ = startLookup();
            creditBytes = MAX_CREDIT_BYTES;
            chargeCreditBytes = MAX_CREDIT_BYTES;
            return false;
        }
        limitBytes = (limitLookup == null ? startLookup() : limitLookup).join();
        return true;
    }

    private CompletableFuture<Long> startLookup() {
        limitLookup =
                CompletableFuture.supplyAsync(
                                SystemMemory::readLimitBytes,
                                Thread.ofPlatform().name("aerie-memory-limit").daemon()::start)
                        .exceptionally(failure -> {
                            log.warning("The system's memory limit cannot be read", failure);
                            return UNAVAILABLE;
                        });
        return limitLookup;
    }

    /** {@code pendingBytes} have been charged, but are not part of the process yet. */
    private void measure(long pendingBytes) {
        long previousBytes = otherBytes;
        otherBytes =
                Runtime.getRuntime().totalMemory() + JVM_BYTES + accounting.getOffHeapPartsBytes();
        if (getFreeBytes() - pendingBytes < MEASURED_FREE_BYTES) {
            OptionalLong anonymousBytes = SystemMemory.readAnonymousBytes();
            if (anonymousBytes.isPresent()) {
                otherBytes =
                        anonymousBytes.getAsLong() - (store.touchedBytes() - store.reservedBytes());
                measured = true;
            } else if (measured) {
                otherBytes = previousBytes;
            }
        }
        renewCredit(pendingBytes);
        onMeasured.run();
    }

    private void renewCredit(long pendingBytes) {
        long freeBytes =
                Math.min(getFreeBytes() + getTransientBytes(), getFreeHeapBytes()) - pendingBytes;
        creditBytes =
                Math.clamp(
                        freeBytes / FREE_BYTES_PER_CREDIT_BYTE, MIN_CREDIT_BYTES, MAX_CREDIT_BYTES);
        chargeCreditBytes = creditBytes;
    }

    /**
     * An embedded server cannot tell live objects from garbage, and relies on the JVM's own error.
     */
    private long getFreeHeapBytes() {
        return heapCollector == null
                ? UNAVAILABLE
                : Runtime.getRuntime().maxMemory() - getUsedHeapBytes() - HEAP_MARGIN_BYTES;
    }
}
