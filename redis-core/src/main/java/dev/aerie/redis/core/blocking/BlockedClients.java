package dev.aerie.redis.core.blocking;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.keyspace.DatabaseKey;
import dev.aerie.redis.core.keyspace.KeyMap;
import dev.aerie.redis.core.keyspace.KeyObservers;
import dev.aerie.redis.core.monitoring.CommandTimer;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.core.processor.ResumeQueue;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The calls that are blocked, and the keys on which they wait. A write marks its key as ready, and
 * {@link ReadyKeyProcessor} runs the calls again once the writing command has ended.
 */
public final class BlockedClients implements KeyObservers.ReadyKeys, InvocationFactory.Blocker {
    /** A practically infinite timeout that does not overflow a timer. */
    private static final long MAX_TIMEOUT_MILLIS = Duration.ofDays(36_500).toMillis();

    private final CommandTimer timer;
    private final EventLoop loop;
    private final ResumeQueue resumeQueue;
    private final RequestDispatcher dispatcher;
    private final Client.Slot<BlockedCall> slot;
    private final KeyMap<BlockedCall> byKey = new KeyMap<>();
    private final Set<BlockedCall> waiters = new HashSet<>();
    private final SequencedSet<DatabaseKey> readyKeys = new LinkedHashSet<>();
    private final ArrayDeque<BlockedCall> wokenCalls = new ArrayDeque<>();
    private final List<IntSupplier> otherBlockedCounts = new ArrayList<>();
    private boolean anyReady;
    private int retryOnDeletionCount;

    public BlockedClients(
            ClientRegistry clients,
            RequestDispatcher dispatcher,
            ResumeQueue resumeQueue,
            CommandTimer timer,
            EventLoop loop,
            InfoRegistry info) {
        this.timer = timer;
        this.loop = loop;
        this.resumeQueue = resumeQueue;
        this.dispatcher = dispatcher;
        slot = clients.createSlot(BlockedCall.class);
        clients.onReset(this::cancelWait);
        info.section("clients", this::addInfoFields);
    }

    @Override
    public Wait block(
            Invocation call, Type<?> type, int firstKey, int keyCount, long timeoutMillis) {
        Client client = call.client();
        BlockedCall existing = client.get(slot);
        if (existing != null) {
            return existing;
        }
        List<Bytes> keys = new ArrayList<>();
        for (int i = firstKey; i < firstKey + keyCount; i++) {
            keys.add(call.arg(i).copy());
        }
        var waiter =
                new BlockedCall(
                        call.detach(),
                        type,
                        keys,
                        () -> retryOnDeletionCount++,
                        this::scheduleRetry);
        waiter.call.markRetry();
        keys.forEach(key -> byKey.add(waiter.database, key, waiter));
        if (timeoutMillis != Call.FOREVER) {
            waiter.timerId = createTimer(timeoutMillis, () -> handleTimeout(waiter));
        }
        waiters.add(waiter);
        client.put(slot, waiter);
        client.set(Mode.SUSPENDED, true);
        return waiter;
    }

    /** It signals the keys, so that calls which have been blocked for longer are served first. */
    private void scheduleRetry(BlockedCall waiter, long delayMillis) {
        loop.deleteTimeEvent(waiter.retryTimerId);
        waiter.retryTimerId =
                createTimer(
                        delayMillis,
                        () -> waiter.keys.forEach(key -> signal(waiter.database, key)));
    }

    private long createTimer(long delayMillis, Runnable action) {
        return loop.createTimeEvent(
                Duration.ofMillis(Math.min(delayMillis, MAX_TIMEOUT_MILLIS)),
                _ -> {
                    action.run();
                    return null;
                });
    }

    private void handleTimeout(BlockedCall waiter) {
        dispatcher.drain(); // a push that has already arrived comes first
        Client client = waiter.call.client();
        if (isWaiting(client, waiter)) {
            unblock(client, null);
        }
    }

    /** Schedules {@code continuation} for the blocked call, unless it is no longer blocked. */
    public void wake(Wait wait, Handler continuation) {
        var waiter = (BlockedCall) wait;
        if (waiters.contains(waiter)) {
            waiter.continuation = continuation;
            wokenCalls.add(waiter);
            anyReady = true;
        }
    }

    /** Has {@code listener} run if {@code wait} ends other than by a continuation. */
    public void onAbandoned(Wait wait, Runnable listener) {
        ((BlockedCall) wait).abandonmentListener = listener;
    }

    /** The handler with which the client's call was woken, if it was. That ends its wait. */
    public @Nullable Handler takeContinuation(Client client) {
        BlockedCall waiter = client.get(slot);
        if (waiter == null || waiter.continuation == null) {
            return null;
        }
        waiter.abandonmentListener = null;
        removeCall(waiter);
        return waiter.continuation;
    }

    /**
     * Unregisters the keys and timeout of a call that is being retried, so that it can block again.
     */
    public void cancelWait(Client client) {
        BlockedCall waiter = client.get(slot);
        if (waiter != null) {
            removeCall(waiter);
        }
    }

    public boolean hasBlockedCall(Predicate<Command> command) {
        return waiters.stream().anyMatch(waiter -> command.test(waiter.call.command()));
    }

    /** Blocks {@code call} on no key. {@code timeoutReply} answers a timeout or CLIENT UNBLOCK. */
    public Wait await(Call call, long timeoutMillis, Consumer<Reply> timeoutReply) {
        var waiter = (BlockedCall) call.block(Type.ANY, 0, 0, timeoutMillis);
        waiter.timeoutReply = timeoutReply;
        return waiter;
    }

    public boolean isWaiting(Client client, Wait wait) {
        return client.get(slot) == wait;
    }

    /** The calls that wait at this moment. */
    public List<Invocation> getBlockedCalls() {
        return waiters.stream().map(waiter -> waiter.call).toList();
    }

    /**
     * Unblocks {@code client} with {@code error} or, if null, as a timeout. False if it was not
     * blocked.
     */
    public boolean unblock(Client client, @Nullable String error) {
        BlockedCall waiter = client.get(slot);
        if (waiter == null) {
            return false;
        }
        if (error == null && waiter.timeoutHandler != null) {
            wake(waiter, waiter.timeoutHandler);
            return true;
        }
        if (error != null) {
            waiter.call.entry().getStats().countFailed();
            client.writeDeferredReply(reply -> reply.error(error));
        } else {
            client.writeDeferredReply(waiter.timeoutReply);
        }
        timer.countUnblocked(waiter.call);
        releaseCall(waiter);
        return true;
    }

    @Override
    public void signal(int database, Bytes key) {
        if (!byKey.isEmpty() && byKey.get(database, key) != null) {
            readyKeys.add(new DatabaseKey(database, key.copy()));
            anyReady = true;
        }
    }

    @Override
    public void signalAll(int database) {
        byKey.getKeys(database).forEach(key -> signal(database, key));
    }

    boolean hasReadyCalls() {
        return anyReady;
    }

    void clearReady() {
        anyReady = false;
    }

    /** Returns the next call that was {@linkplain #wake woken} and is still blocked. */
    @Nullable BlockedCall pollWokenCall() {
        BlockedCall waiter;
        do {
            waiter = wokenCalls.poll();
        } while (waiter != null && !waiters.contains(waiter));
        return waiter;
    }

    @Nullable DatabaseKey pollReadyKey() {
        return readyKeys.isEmpty() ? null : readyKeys.removeFirst();
    }

    /**
     * Returns the calls that are blocked on {@code key}, oldest first, or null if there are none.
     */
    @Nullable SequencedSet<BlockedCall> getCallsOn(DatabaseKey key) {
        return byKey.get(key.database(), key.key());
    }

    boolean hasCallsThatRetryOnDeletion() {
        return retryOnDeletionCount > 0;
    }

    /** Adds clients that another feature has suspended to INFO's {@code blocked_clients}. */
    public void countAsBlocked(IntSupplier clientCount) {
        otherBlockedCounts.add(clientCount);
    }

    void releaseCall(BlockedCall waiter) {
        removeCall(waiter);
        resumeQueue.resume(waiter.call.client());
    }

    void removeCall(BlockedCall waiter) {
        if (waiters.remove(waiter)) {
            waiter.keys.forEach(key -> byKey.remove(waiter.database, key, waiter));
            loop.deleteTimeEvent(waiter.timerId);
            loop.deleteTimeEvent(waiter.retryTimerId);
            retryOnDeletionCount -= waiter.retriesOnDeletion ? 1 : 0;
            waiter.call.client().put(slot, null);
            if (waiter.abandonmentListener != null) {
                waiter.abandonmentListener.run();
            }
        }
    }

    private void addInfoFields(InfoFields fields) {
        fields.add(
                        "blocked_clients",
                        waiters.size()
                                + otherBlockedCounts.stream().mapToInt(IntSupplier::getAsInt).sum())
                .add(
                        "clients_in_timeout_table",
                        waiters.stream()
                                .filter(waiter -> waiter.timerId != BlockedCall.NO_TIMER)
                                .count())
                .add("total_blocking_keys", byKey.getKeyCount())
                .add(
                        "total_blocking_keys_on_nokey",
                        waiters.stream()
                                .filter(waiter -> waiter.retriesOnDeletion)
                                .flatMap(waiter ->
                                        waiter.keys.stream()
                                                .map(key -> new DatabaseKey(waiter.database, key)))
                                .distinct()
                                .count());
    }
}
