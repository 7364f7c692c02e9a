package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.store.Store;
import java.util.Arrays;

/** A batch of replayed commands, whose keys are prefetched together. */
public final class ReplayBatch {
    public static final int SIZE = 16;

    private final Invocation[] calls = new Invocation[SIZE];
    private final KeyPrefetcher prefetcher;
    private int boundCount;
    private int prefetchedCount;

    public ReplayBatch(Store store, InvocationFactory invocations) {
        prefetcher = new KeyPrefetcher(store.prefetcher());
        Arrays.setAll(calls, _ -> invocations.createForReplay());
    }

    /** Returns the call at {@code index}, to parse into. */
    public Invocation getCall(int index) {
        return calls[index];
    }

    /** Looks up the commands of the first {@code count} calls. */
    public void bind(int count, Client client) {
        for (int i = 0; i < count; i++) {
            calls[i].bindReplayed(client);
        }
        boundCount = count;
        prefetchedCount = 0;
    }

    /** Returns the bound call at {@code index} with its keys prefetched. Indexes must ascend. */
    public Invocation prepareCall(int index) {
        if (index == prefetchedCount) {
            prefetchedCount = prefetcher.prefetchBatch(calls, index, boundCount);
        }
        return calls[index];
    }

    /** Drops the calls' references to their input buffers. */
    public void releaseBuffers() {
        for (Invocation call : calls) {
            call.releaseBuffers();
        }
    }
}
