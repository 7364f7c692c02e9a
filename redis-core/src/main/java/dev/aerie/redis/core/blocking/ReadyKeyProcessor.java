package dev.aerie.redis.core.blocking;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.keyspace.DatabaseKey;
import dev.aerie.redis.core.processor.BlockedCallRunner;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import java.util.SequencedSet;

/**
 * Retries blocked calls in FIFO order once their keys are ready, as Redis's {@code
 * handleClientsBlockedOnKeys} does. Nothing is popped before the retry, so a client that
 * disconnects loses no element.
 */
public final class ReadyKeyProcessor implements BlockedCallRunner {
    private final BlockedClients blocked;
    private final CommandProcessor processor;
    private final ClientPause pause;
    private final CommandClock commandClock;
    private final Store store;
    private final FailureHandler failureHandler;

    public ReadyKeyProcessor(
            BlockedClients blocked,
            CommandProcessor processor,
            ClientPause pause,
            CommandClock commandClock,
            Store store,
            FailureHandler failureHandler) {
        this.blocked = blocked;
        this.processor = processor;
        this.pause = pause;
        this.commandClock = commandClock;
        this.store = store;
        this.failureHandler = failureHandler;
    }

    @Override
    public void serveReadyKeys() {
        if (blocked.hasReadyCalls() && !pause.isActive()) {
            for (BlockedCall waiter; (waiter = blocked.pollWokenCall()) != null; ) {
                commandClock.refresh();
                retryCall(waiter);
            }
            for (DatabaseKey key; (key = blocked.pollReadyKey()) != null; ) {
                serveKey(key);
            }
            blocked.clearReady();
        }
    }

    private void serveKey(DatabaseKey key) {
        // One push mostly serves the first waiter alone, however many wait behind it.
        SequencedSet<BlockedCall> queue;
        do {
            queue = blocked.getCallsOn(key);
        } while (queue != null && tryServeCall(queue.getFirst(), key));
        if (queue != null
                && (blocked.hasCallsThatRetryOnDeletion() || getKeyType(key) != Type.ANY)) {
            queue.stream().skip(1).toList().forEach(waiter -> tryServeCall(waiter, key));
        }
    }

    /** Returns whether the waiter has stopped waiting. */
    private boolean tryServeCall(BlockedCall waiter, DatabaseKey key) {
        return (getKeyType(key) == waiter.type || waiter.retriesOnDeletion) && retryCall(waiter);
    }

    private boolean retryCall(BlockedCall waiter) {
        if (waiter.call.client().is(Mode.CLOSED) || waiter.call.client().is(Mode.CLOSING)) {
            blocked.removeCall(waiter);
            return true;
        }
        try {
            processor.retry(waiter.call);
        } catch (RuntimeException | VirtualMachineError e) {
            failureHandler.closeClient(waiter.call.client(), e);
            blocked.removeCall(waiter);
            return true;
        }
        if (!waiter.call.isBlocked()) {
            blocked.releaseCall(waiter);
        }
        return !waiter.call.isBlocked();
    }

    private Type<?> getKeyType(DatabaseKey key) {
        Database database = store.database(key.database());
        return database.isExpired(key.key()) ? Type.ANY : database.getStoredType(key.key());
    }
}
