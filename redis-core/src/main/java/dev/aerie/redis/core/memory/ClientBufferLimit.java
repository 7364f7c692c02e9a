package dev.aerie.redis.core.memory;

import dev.aerie.ae.net.buffer.Chunk;
import dev.aerie.redis.core.client.BudgetExceededError;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientBuffers;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.EvictionPolicy;
import dev.aerie.redis.store.Store;
import java.util.Comparator;
import java.util.List;

/**
 * Charges clients' buffers to the budget, and limits them to a share of it, so that one client that
 * never reads cannot make the commands of all others fail. No setting turns it off.
 */
final class ClientBufferLimit implements ClientBuffers.Budget {
    /** Clients may always take this much together. */
    private static final long MIN_SHARE_BYTES = 8 << 20;

    /** A client that takes no more than this is never closed. */
    private static final long SMALL_CLIENT_BYTES = 128 << 10;

    /** What the JVM takes beside its heap, and the heap beside clients. */
    private static final long JVM_BYTES = 64 << 20;

    private final DemandEviction demandEviction;
    private final Log log;
    private final Store store;
    private final CallContext context;
    private final ClientRegistry clients;
    private final ClientDescriber describer;
    private final MemoryBudget budget;
    private final MaxMemory maxMemory;
    private final long maxHeapBytes = Runtime.getRuntime().maxMemory();

    ClientBufferLimit(
            MemoryBudget budget,
            MaxMemory maxMemory,
            DemandEviction demandEviction,
            ClientRegistry clients,
            ClientDescriber describer,
            Store store,
            CallContext context,
            Log log) {
        this.demandEviction = demandEviction;
        this.log = log;
        this.store = store;
        this.context = context;
        this.clients = clients;
        this.describer = describer;
        this.budget = budget;
        this.maxMemory = maxMemory;
    }

    /** Closes the largest clients while all together exceed their share. */
    void enforceShare() {
        tryFitShare(0, SMALL_CLIENT_BYTES);
    }

    @Override
    public boolean tryReserveInput(Client client, long bytes, long retainedBytes) {
        long missingBytes = budget.reserveHeap(bytes);
        return missingBytes < MemoryBudget.UNAVAILABLE
                && tryFitShare(
                        retainedBytes, ClientRegistry.getClientHeapBytes(client) + retainedBytes)
                && (missingBytes <= 0 || demandEviction.tryFree(bytes, true, null));
    }

    @Override
    public boolean tryReserveChunk(long heldBytes) {
        return reserveChunk(heldBytes) <= 0;
    }

    @Override
    public boolean isWorthKeeping(long bytes) {
        // Near maxmemory, keys would be evicted for the sake of an unused buffer.
        return budget.isWorthKeeping(bytes) && maxMemory.hasFreeBytes(bytes);
    }

    @Override
    public void reserveOutput(Client client) {
        long clientBytes = ClientRegistry.getClientHeapBytes(client);
        long missingBytes = reserveChunk(clientBytes);
        if (missingBytes > 0
                && clientBytes > SMALL_CLIENT_BYTES
                && !client.is(Client.Mode.CLOSED)) {
            Invocation call = context.current();
            if (call != null
                    && call.client() == client
                    && client == context.runningClient()
                    && call.isAbortable()) {
                throw new BudgetExceededError(Chunk.POOLED_BYTES, missingBytes);
            }
            if (isClosable(client)) {
                closeClient(client);
            }
        }
    }

    /**
     * Charges one more chunk for a client that has {@code clientBytes}, and returns what is
     * missing.
     */
    private long reserveChunk(long clientBytes) {
        long missingBytes =
                clients.getChunkPool().hasFreeChunk() ? 0 : budget.reserveHeap(Chunk.POOLED_BYTES);
        return tryFitShare(Chunk.POOLED_BYTES, clientBytes)
                ? missingBytes
                : MemoryBudget.UNAVAILABLE;
    }

    /**
     * Closes the largest clients of more than {@code exemptBytes} until {@code extraBytes} fit the
     * share, and returns whether they do.
     */
    private boolean tryFitShare(long extraBytes, long exemptBytes) {
        long heldBytes = clients.getHeapBytes() + extraBytes;
        if (heldBytes <= MIN_SHARE_BYTES || heldBytes <= getShareBytes()) {
            return true;
        }
        long shareBytes = getShareBytes();
        if (extraBytes > shareBytes) {
            return false;
        }
        List<Client> bufferingClients =
                clients.all().stream().filter(ClientBufferLimit::hasBufferedData).toList();
        long totalBytes =
                bufferingClients.stream().mapToLong(ClientRegistry::getClientHeapBytes).sum()
                        + extraBytes;
        List<Client> largestFirst =
                bufferingClients.stream()
                        .filter(client ->
                                ClientRegistry.getClientHeapBytes(client)
                                        > Math.max(exemptBytes, SMALL_CLIENT_BYTES))
                        .filter(ClientBufferLimit::isClosable)
                        .sorted(
                                Comparator.comparingLong(ClientRegistry::getClientHeapBytes)
                                        .reversed())
                        .toList();
        for (Client client : largestFirst) {
            if (totalBytes > shareBytes) {
                totalBytes -= ClientRegistry.getClientHeapBytes(client);
                closeClient(client);
            }
        }
        return totalBytes <= shareBytes;
    }

    /**
     * Returns half of the memory that the data leaves. Under an eviction policy, data can be
     * evicted.
     */
    private long getShareBytes() {
        long limitBytes = budget.getLimitBytes();
        long remainingBytes =
                limitBytes
                        - budget.getMarginBytes()
                        + budget.getTransientBytes()
                        - JVM_BYTES
                        - store.touchedBytes();
        if (store.evictor().policy() != EvictionPolicy.NOEVICTION) {
            remainingBytes = Math.max(remainingBytes, limitBytes / 2);
        }
        return Math.max(MIN_SHARE_BYTES, Math.min(maxHeapBytes, remainingBytes) / 2);
    }

    /** Empty buffers are released within seconds anyway. */
    private static boolean hasBufferedData(Client client) {
        Connection connection = client.connection();
        return client.chargedBytes() > 0
                || !client.output().isEmpty()
                || (connection != null && connection.input().size() > 0);
    }

    private static boolean isClosable(Client client) {
        return client.connection() != null && !ClientType.of(client).isReplicationLink();
    }

    private void closeClient(Client client) {
        log.warning(
                "Closing a client, since there is no memory for the %d bytes of clients' buffers: %s"
                        .formatted(clients.getHeapBytes(), describer.describeForLog(client)));
        client.close();
    }
}
