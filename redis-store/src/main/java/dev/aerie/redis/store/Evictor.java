package dev.aerie.redis.store;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.store.index.ItemLayout;
import dev.aerie.redis.store.keyspace.DatabaseTables;
import dev.aerie.redis.store.keyspace.KeyHandleStack;
import dev.aerie.redis.store.keyspace.KeySample;
import dev.aerie.redis.store.keyspace.KeyTable;
import dev.aerie.redis.store.keyspace.LruLfuClock;
import dev.aerie.redis.store.keyspace.RecordLayout;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.spi.KeyspaceListener.RemovalCause;
import java.util.Set;

/**
 * Selects and evicts keys under memory pressure. It samples {@code maxmemory-samples} keys per
 * eviction, but batches the sampling of several evictions, and keeps the best candidates in an
 * {@link EvictionPool}.
 */
public final class Evictor {
    private static final long NOT_ELIGIBLE = Long.MAX_VALUE;

    /** The search aborts after this many steps that find no-evict keys and evict nothing. */
    private static final int MAX_BLOCKED_STEPS = 16;

    private final StoreContext context;
    private final RecordLayout records;
    private final LruLfuClock lruLfuClock;
    private final KeyHandleStack handles;
    private final DatabaseTables tables;
    private final KeySample sample;
    private final EvictionPool pool = new EvictionPool();
    private final Setting<EvictionPolicy> policy;
    private final Setting<Integer> samples;

    /** Keys that have been looked at, less those that evictions have used up. */
    private int sampleCredit;

    private boolean hasSampledNoEvictKey;
    private int blockedStepCount;
    private boolean isBlocked;

    Evictor(StoreContext context, KeyHandleStack handles, DatabaseTables tables) {
        this.context = context;
        this.records = context.records();
        this.lruLfuClock = context.lruLfuClock();
        this.handles = handles;
        this.tables = tables;
        this.sample = new KeySample(context, tables);
        policy =
                Setting.ofChoice("maxmemory-policy", EvictionPolicy.NOEVICTION)
                        .summary("Which keys are removed when maxmemory is reached.")
                        .declareIn(context.settings());
        samples =
                Setting.ofInt("maxmemory-samples", 5, 1, 64)
                        .summary("How many keys are looked at for each one that is evicted.")
                        .declareIn(context.settings());
        policy.follow(currentPolicy -> {
            lruLfuClock.setLfuEnabled(currentPolicy.isByFrequency());
            lruLfuClock.setLrmEnabled(currentPolicy.isByModification());
            pool.clear();
        });
    }

    public EvictionPolicy policy() {
        return policy.get();
    }

    /** The policy as its setting spells it. */
    public String policyName() {
        return policy.syntax().format(policy.get());
    }

    /** Returns whether the last step failed because all candidates found have the no-evict flag. */
    public boolean isBlockedByNoEvictKeys() {
        return isBlocked;
    }

    /**
     * Takes a short step, which nearly always evicts one key, but none of {@code protectedKeys}.
     * Returns false if the policy allows no key to be evicted.
     */
    public boolean evictExcept(Set<Bytes> protectedKeys) {
        isBlocked = false;
        hasSampledNoEvictKey = false;
        EvictionPolicy currentPolicy = policy.get();
        if (currentPolicy == EvictionPolicy.NOEVICTION) {
            return false;
        }
        int samplesPerEviction = samples.get();
        if (pool.isEmpty()) {
            sampleCredit = 0;
        }
        while (sampleCredit < samplesPerEviction) {
            if (!sample.draw(currentPolicy.isVolatile())) {
                return false;
            }
            offerSample(currentPolicy);
            sampleCredit += sample.size() + 1;
        }
        while (!pool.isEmpty()) {
            EvictionPool.Candidate best = pool.poll();
            KeyTable table = tables.get(best.database);
            // A candidate may since have been deleted, moved, used or made to persist.
            if (sample.isStillPresent(table, best.cursor, best.record)
                    && computeRank(currentPolicy, best.record) <= best.rank
                    && (protectedKeys.isEmpty()
                            || !protectedKeys.contains(
                                    records.key(best.record, new BytesBuilder())))) {
                handles.remove(best.database, table, best.record, RemovalCause.EVICTED);
                sampleCredit -= samplesPerEviction;
                blockedStepCount = 0;
                return true;
            }
        }
        if (hasSampledNoEvictKey && ++blockedStepCount == MAX_BLOCKED_STEPS) {
            blockedStepCount = 0;
            isBlocked = true;
        }
        return !isBlocked;
    }

    private void offerSample(EvictionPolicy currentPolicy) {
        for (int i = 0; i < sample.size(); i++) {
            long rank = computeRank(currentPolicy, sample.record(i));
            if (rank != NOT_ELIGIBLE) {
                // Equal ranks would be evicted in the order of their slots, which favours older
                // keys.
                long tieBreaker = currentPolicy.isRandom() ? context.random().nextLong() >>> 1 : 0;
                pool.offer(
                        rank + tieBreaker, sample.database(i), sample.cursor(i), sample.record(i));
            }
        }
    }

    /** The lowest rank is evicted first. A rank rises only when its key is used or changed. */
    private long computeRank(EvictionPolicy currentPolicy, long record) {
        if (currentPolicy.isVolatile() && !records.hasExpiration(record)) {
            return NOT_ELIGIBLE;
        }
        if (records.isNoEvict(record)) {
            hasSampledNoEvictKey = true;
            return NOT_ELIGIBLE;
        }
        return switch (currentPolicy) {
            case VOLATILE_LRU, ALLKEYS_LRU, VOLATILE_LRM, ALLKEYS_LRM ->
                    context.now() / 1_000 - lruLfuClock.idleSeconds(records.accessStats(record));
            case VOLATILE_LFU, ALLKEYS_LFU -> lruLfuClock.frequency(records.accessStats(record));
            case VOLATILE_TTL -> ItemLayout.toIndexTime(records.expirationTime(record));
            case VOLATILE_RANDOM, ALLKEYS_RANDOM, NOEVICTION -> 0;
        };
    }
}
