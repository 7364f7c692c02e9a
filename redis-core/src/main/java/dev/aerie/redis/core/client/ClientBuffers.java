package dev.aerie.redis.core.client;

import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.protocol.OutputBuffer;
import dev.aerie.redis.protocol.RespWriter;
import java.util.function.Consumer;

/** Creates the buffers of clients from one pool, and applies the limits on their growth. */
public final class ClientBuffers {
    /** The memory budget, as it applies to clients' buffers. */
    public interface Budget {
        /**
         * Charges {@code bytes} for a request that {@code client} is sending, of which the client
         * keeps {@code retainedBytes} more than now. Returns whether they may be allocated.
         */
        boolean tryReserveInput(Client client, long bytes, long retainedBytes);

        /**
         * Charges one more chunk of {@code client}'s output. If that is denied, it aborts the
         * client's command, or else closes the client.
         */
        void reserveOutput(Client client);

        /**
         * Charges one more chunk for a buffer of {@code heldBytes}, and returns whether it may
         * grow.
         */
        boolean tryReserveChunk(long heldBytes);

        /** Whether an unused buffer of {@code bytes} is small enough to be kept for reuse. */
        boolean isWorthKeeping(long bytes);
    }

    /** {@code client-output-buffer-limit}. */
    public interface OutputLimit {
        /**
         * Called in the middle of a reply, when the output of {@code client} takes another chunk.
         */
        void beforeGrowth(Client client);

        /** Closes {@code client} if its unsent output exceeds a limit. */
        void check(Client client);
    }

    private final ChunkPool chunks = new ChunkPool();
    private final Consumer<String> errorCounter;
    private final Log log;

    @SuppressWarnings("NullAway.Init") // set during wiring
    private Budget budget;

    @SuppressWarnings("NullAway.Init") // set during wiring
    private OutputLimit outputLimit;

    /** {@code errorCounter} receives each error reply. */
    public ClientBuffers(Consumer<String> errorCounter, Log log) {
        this.errorCounter = errorCounter;
        this.log = log;
    }

    public void setBudget(Budget budget) {
        this.budget = budget;
    }

    public void setOutputLimit(OutputLimit outputLimit) {
        this.outputLimit = outputLimit;
    }

    ChunkPool getChunkPool() {
        return chunks;
    }

    QueryBuffer createInput(Client client) {
        return new QueryBuffer(
                chunks,
                (capacity, retainedBytes) ->
                        budget.tryReserveInput(client, capacity, retainedBytes));
    }

    OutputBuffer createOutput(Client client) {
        return new OutputBuffer(
                chunks,
                () -> {
                    budget.reserveOutput(client);
                    outputLimit.beforeGrowth(client);
                });
    }

    RespWriter createWriter(OutputBuffer output) {
        return new RespWriter(output, errorCounter);
    }

    /** Charges one more chunk of {@code pushes}. If that is denied, it closes {@code client}. */
    void reservePushChunk(Client client, OutputBuffer pushes) {
        if (!budget.tryReserveChunk(pushes.capacity())) {
            log.warning("Closing client " + client.address() + ": no memory for its messages");
            client.close();
            pushes.discard();
        }
    }

    boolean isWorthKeeping(long bytes) {
        return budget.isWorthKeeping(bytes);
    }

    void checkOutputLimit(Client client) {
        outputLimit.check(client);
    }
}
