package dev.aerie.redis.core.client;

import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.store.Store;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The clients of one server. A closed client is unlisted at once, but freed only between commands,
 * as with Redis's {@code freeClientAsync}, so that no feature loses one in the middle of a loop.
 */
public final class ClientRegistry {
    /** What a client's objects take on the heap, apart from its buffers. */
    private static final int OVERHEAD_BYTES = 800;

    private final ClientBuffers buffers;
    private final MonotonicClock monotonicClock;
    private final Store store;
    private final CallContext context;
    private final FailureHandler failureHandler;
    private final ChunkPool chunks;
    private final SequencedMap<Long, Client> connected = new LinkedHashMap<>();
    private final ArrayDeque<Client> closed = new ArrayDeque<>();
    private final List<Consumer<Client>> resetListeners = new ArrayList<>();
    private final List<Consumer<Client>> connectListeners = new ArrayList<>();
    private long lastId;
    private int slotCount;
    private long chargedBytes;
    private long sharedBytes;

    public ClientRegistry(
            ClientBuffers buffers,
            Store store,
            CallContext context,
            MonotonicClock monotonicClock,
            FailureHandler failureHandler,
            Cron cron) {
        this.buffers = buffers;
        this.monotonicClock = monotonicClock;
        this.store = store;
        this.context = context;
        this.failureHandler = failureHandler;
        chunks = buffers.getChunkPool();
        cron.schedule(Duration.ofSeconds(2), "spare buffers", chunks::trim);
    }

    public ChunkPool getChunkPool() {
        return chunks;
    }

    /** Releases the spare chunks, and the large query buffers that are empty. */
    public void releaseUnusedBuffers() {
        if (getHeapBytes() - (long) connected.size() * OVERHEAD_BYTES > QueryBuffer.LARGE_BYTES) {
            for (Client client : connected.values()) {
                Objects.requireNonNull(client.connection()).input().releaseIfLargeAndEmpty();
            }
        }
        chunks.clearFreeChunks();
    }

    /** The bytes that all clients and their buffers take. */
    public long getBufferBytes() {
        return chunks.usedBytes()
                + chargedBytes
                + sharedBytes
                + (long) connected.size() * OVERHEAD_BYTES;
    }

    /**
     * Returns the part of {@link #getBufferBytes} on the heap: all but the values that replies pin.
     */
    public long getHeapBytes() {
        return getBufferBytes() - chunks.usedBytes() + chunks.chunkBytes();
    }

    /** The part of {@link #getMemoryBytes} that is on the heap. */
    public static long getClientHeapBytes(Client client) {
        return getMemoryBytes(client) - client.output().capacity() + client.output().chunkBytes();
    }

    /** The bytes that one client and its buffers take. */
    public static long getMemoryBytes(Client client) {
        Connection connection = client.connection();
        return OVERHEAD_BYTES
                + client.chargedBytes()
                + client.getSharedBytes()
                + client.output().capacity()
                + (connection == null ? 0 : connection.input().capacity());
    }

    /**
     * Returns the memory of the clients that are not replication links, with each shared name once.
     */
    public long sumNormalClientBytes() {
        long ownBytes = 0;
        for (Client client : connected.values()) {
            if (!ClientType.of(client).isReplicationLink()) {
                ownBytes += getMemoryBytes(client) - client.getSharedBytes();
            }
        }
        // A name of a closed client is about to be freed, unless another client holds it too.
        return ownBytes
                + Math.max(
                        0, sharedBytes - closed.stream().mapToLong(Client::getSharedBytes).sum());
    }

    /**
     * As {@link #all}, but without a copy, so no client may be added or removed during an
     * iteration.
     */
    public Iterable<Client> view() {
        return connected.values();
    }

    /** Charges a channel name or a watched key when its first holder adds it, or releases it. */
    public void chargeSharedBytes(long bytes) {
        sharedBytes += bytes;
    }

    void chargeBytes(long bytes) {
        chargedBytes += bytes;
    }

    /** Allocates a slot in every client for one feature's state. */
    public <T> Client.Slot<T> createSlot(Class<T> type) {
        return new Client.Slot<>(slotCount++, type);
    }

    /**
     * Calls {@code listener} when a client sends RESET or is freed. It must drop the client's
     * state.
     */
    public void onReset(Consumer<Client> listener) {
        resetListeners.add(listener);
    }

    public void resetClient(Client client) {
        for (Consumer<Client> listener : resetListeners) {
            try {
                listener.accept(client);
            } catch (RuntimeException | VirtualMachineError e) {
                failureHandler.closeClient(client, e);
            }
        }
    }

    /** Calls {@code listener} for each new client that has a socket. */
    public void onConnect(Consumer<Client> listener) {
        connectListeners.add(listener);
    }

    void addConnected(Client client) {
        connected.put(client.id(), client);
        connectListeners.forEach(listener -> listener.accept(client));
    }

    /** A client without a socket, which no list shows. Its replies collect in its output buffer. */
    public Client createInternal() {
        return new Client(
                ++lastId, monotonicClock.millis(), store.database(0), this, buffers, context);
    }

    public int count() {
        return connected.size();
    }

    /** The connected clients at this moment, oldest first. */
    public List<Client> all() {
        return List.copyOf(connected.values());
    }

    public @Nullable Client find(long id) {
        return connected.get(id);
    }

    void closeClient(Client client) {
        if (!client.is(Mode.CLOSED)) {
            client.set(Mode.CLOSED, true);
            client.output().discard();
            connected.remove(client.id());
            closed.add(client);
        }
    }

    /** Frees the closed clients, and returns whether there were any. No request may be batched. */
    public boolean reapClosed() {
        boolean hasClosedClients = !closed.isEmpty();
        for (Client client; (client = closed.poll()) != null; ) {
            resetClient(client);
            client.chargeBytes(-client.chargedBytes());
            client.output().release();
            Connection connection = client.connection();
            if (connection != null) {
                connection.release();
            }
        }
        return hasClosedClients;
    }
}
