package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.info.ProcessReading;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.protocol.OutputBuffer;
import dev.aerie.redis.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Adds up {@code used_memory}: the data, clients' buffers, and what subsystems declare. */
public final class MemoryAccounting {
    private final Clock clock;
    private final Store store;
    private final ClientRegistry clients;
    private final Map<String, LongSupplier> counted = new LinkedHashMap<>();
    private final Map<String, LongSupplier> uncounted = new LinkedHashMap<>();
    private final List<LongSupplier> offHeapParts = new ArrayList<>();
    private final Supplier<OptionalLong> residentBytes =
            new ProcessReading<>(SystemMemory::readResidentBytes);
    private long countedPartsBytes;
    private long uncountedPartsBytes;
    private long moduleBytes;
    private long moduleOffHeapBytes;
    private long peakBytes;
    private long peakUnixMillis;

    MemoryAccounting(
            Store store,
            ClientRegistry clients,
            Clock clock,
            Cron cron,
            IncrementalTaskRunner tasks) {
        this.clock = clock;
        this.store = store;
        this.clients = clients;

        cron.schedule(Duration.ZERO, "subsystems' memory", this::refresh);
        tasks.add(this::updatePeak);
    }

    /** Declares memory that counts towards {@code maxmemory}, by its name in MEMORY STATS. */
    public void add(String name, LongSupplier bytes) {
        counted.put(name, bytes);
    }

    /** Declares memory that must not cause evictions, since evictions make it grow. */
    public void addUncounted(String name, LongSupplier bytes) {
        uncounted.put(name, bytes);
    }

    /** Declares how much of the memory that a subsystem has added lies outside the Java heap. */
    public void declareOffHeap(LongSupplier bytes) {
        offHeapParts.add(bytes);
    }

    /** Adds memory that a module holds outside of keys. It counts at once, and is not sampled. */
    public void addModuleBytes(long heapDelta, long offHeapDelta) {
        moduleBytes += heapDelta + offHeapDelta;
        moduleOffHeapBytes += offHeapDelta;
    }

    long getModuleBytes() {
        return moduleBytes;
    }

    long getOffHeapPartsBytes() {
        return sum(offHeapParts) + moduleOffHeapBytes;
    }

    /** The part of {@code used_memory} that is on the Java heap, apart from clients. */
    public long getSubsystemHeapBytes() {
        return store.heapBytes()
                + moduleBytes
                + sum(counted.values())
                + sum(uncounted.values())
                - getOffHeapPartsBytes();
    }

    /** Samples the subsystems' memory. Commands use the sample of the last tick. */
    void refresh() {
        countedPartsBytes = sum(counted.values());
        uncountedPartsBytes = sum(uncounted.values());
        updatePeak();
    }

    private static long sum(Iterable<LongSupplier> parts) {
        long bytes = 0;
        for (LongSupplier part : parts) {
            bytes += part.getAsLong();
        }
        return bytes;
    }

    private boolean updatePeak() {
        long usedBytes = getUsedBytes();
        if (usedBytes > peakBytes) {
            peakBytes = usedBytes;
            peakUnixMillis = clock.unixMillis();
        }
        return false;
    }

    long getUsedBytes() {
        return store.usedBytes()
                + clients.getBufferBytes()
                + moduleBytes
                + countedPartsBytes
                + uncountedPartsBytes;
    }

    /** What is compared with {@code maxmemory}. No eviction frees what a snapshot still holds. */
    long getCountedBytes() {
        return getUsedBytes() - uncountedPartsBytes - store.snapshotRetainedBytes();
    }

    /** Measures the memory now. */
    MemoryReport createReport() {
        refresh();
        long indexBytes = 0;
        for (int i = 0; i < store.databaseCount(); i++) {
            indexBytes += store.database(i).indexBytes() + store.database(i).noEvictIndexBytes();
        }
        return new MemoryReport(
                getUsedBytes(),
                peakBytes,
                peakUnixMillis / 1_000,
                clients.sumNormalClientBytes(),
                sumOutputs(OutputBuffer::getPinnedBytes),
                sumOutputs(OutputBuffer::getOrphanedBytes),
                store.usedBytes() - indexBytes,
                store.getStoredKeyCount(),
                store.usedBytes(),
                store.touchedBytes(),
                residentBytes.get());
    }

    private long sumOutputs(ToLongFunction<OutputBuffer> bytes) {
        long sum = 0;
        for (Client client : clients.view()) {
            sum += bytes.applyAsLong(client.output());
        }
        return sum;
    }

    /** What subsystems have declared, by name. */
    SequencedMap<String, Long> getSubsystemBytes() {
        var parts = new LinkedHashMap<String, Long>();
        uncounted.forEach((name, bytes) -> parts.put(name, bytes.getAsLong()));
        counted.forEach((name, bytes) -> parts.put(name, bytes.getAsLong()));
        return parts;
    }
}
