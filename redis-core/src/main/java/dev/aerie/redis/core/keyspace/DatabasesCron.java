package dev.aerie.redis.core.keyspace;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.info.Counter;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the store's background work in slices: active expiry, lazy free and snapshots. It also
 * provides INFO keyspace.
 */
public final class DatabasesCron {
    /** An INFO counter of expiries, and the counter of those of active expiry. */
    private record ActiveExpiryCounter(Counter total, Counter active) {
        ActiveExpiryCounter(InfoRegistry info, String field) {
            this(info.counter("stats", field), info.counter("stats", field + "_active"));
        }
    }

    private final Clock clock;
    private final CommandClock commandClock;
    private final LatencyMonitor latency;
    private final FailureHandler failureHandler;
    private final ResumeQueue resumeQueue;
    private final Store store;
    private final List<Client> awaitingLazyFree = new ArrayList<>();

    private boolean expiryEnabled = true;
    private boolean expiring;
    private long expiryNanos;

    DatabasesCron(
            Store store,
            ResumeQueue resumeQueue,
            LatencyMonitor latency,
            FailureHandler failureHandler,
            Clock clock,
            CommandClock commandClock) {
        this.clock = clock;
        this.commandClock = commandClock;
        this.store = store;
        this.latency = latency;
        this.failureHandler = failureHandler;
        this.resumeQueue = resumeQueue;
    }

    void register(Cron cron, IncrementalTaskRunner tasks, InfoRegistry info) {
        cron.schedule(Duration.ZERO, "active expiry", () -> expiring = expiryEnabled);
        cron.schedule(Duration.ZERO, "free page release", store::trimFreePages);
        var expiredKeys = new ActiveExpiryCounter(info, "expired_keys");
        var expiredMembers = new ActiveExpiryCounter(info, "expired_subkeys");
        tasks.add(() -> runActiveExpirySlice(expiredKeys, expiredMembers));
        tasks.add(this::runLazyFreeSlice);
        tasks.add(store::runSnapshotSlice);
        info.section("keyspace", this::addKeyspaceFields);
        info.section(
                "stats",
                fields ->
                        fields.add("keyspace_hits", store.counters().hits)
                                .add("keyspace_misses", store.counters().misses)
                                .add("expired_stale_perc", estimateStalePercent())
                                .add("expire_cycle_cpu_milliseconds", expiryNanos / 1_000_000));
        info.onReset(() -> {
            store.counters().reset();
            expiryNanos = 0;
        });
    }

    public void enableActiveExpiry(boolean enabled) {
        expiryEnabled = enabled;
        expiring &= enabled;
    }

    /** Suspends {@code client} until the lazy free queue is empty, and then replies OK. */
    void replyAfterLazyFree(Client client) {
        client.set(Client.Mode.SUSPENDED, true);
        awaitingLazyFree.add(client);
    }

    private boolean runActiveExpirySlice(ActiveExpiryCounter keys, ActiveExpiryCounter members) {
        if (expiring) {
            long startNanos = clock.nanoTime();
            commandClock.refresh();
            long keysBefore = keys.total.get();
            long membersBefore = members.total.get();
            expiring = store.runActiveExpirySlice(this::reportExpiryFailure);
            keys.active.add(keys.total.get() - keysBefore);
            members.active.add(members.total.get() - membersBefore);
            long nanos = clock.nanoTime() - startNanos;
            expiryNanos += nanos;
            latency.record("expire-cycle", nanos);
        }
        return expiring;
    }

    private void reportExpiryFailure(Throwable failure) {
        failureHandler.reportFailure("active expiry of a key", failure);
    }

    private boolean runLazyFreeSlice() {
        if (store.hasLazyFreeWork()) {
            store.runLazyFreeSlice();
        }
        if (!awaitingLazyFree.isEmpty() && !store.isLazyFreeing()) {
            for (Client client : awaitingLazyFree) {
                client.writeDeferredReply(Reply::ok);
                resumeQueue.resume(client);
            }
            awaitingLazyFree.clear();
        }
        return store.hasLazyFreeWork();
    }

    /** Estimates the percentage of keys with a TTL that have expired but are not yet deleted. */
    private double estimateStalePercent() {
        double staleKeyCount = 0;
        long expiringKeyCount = 0;
        for (int i = 0; i < store.databaseCount(); i++) {
            Database database = store.database(i);
            staleKeyCount += database.estimateExpiredRatio() * database.expiringKeyCount();
            expiringKeyCount += database.expiringKeyCount();
        }
        return expiringKeyCount == 0 ? 0 : 100 * staleKeyCount / expiringKeyCount;
    }

    private void addKeyspaceFields(InfoFields fields) {
        for (int i = 0; i < store.databaseCount(); i++) {
            Database database = store.database(i);
            if (database.getStoredKeyCount() > 0) {
                fields.add(
                        "db" + i,
                        "keys="
                                + database.getStoredKeyCount()
                                + ",expires="
                                + database.expiringKeyCount()
                                + ",avg_ttl="
                                + database.averageTtlMillis()
                                + ",subexpiry="
                                + database.memberExpiringKeyCount());
            }
        }
    }
}
