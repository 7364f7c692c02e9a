package dev.aerie.redis.core.tracking;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.keyspace.KeyObservers;
import dev.aerie.redis.core.processor.ReadTracker;
import dev.aerie.redis.core.tracking.TrackingClient.Scope;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.AllocationBudget;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Client-side caching: sends invalidation messages for keys that clients may have cached. */
public final class ClientTracking implements KeyObservers.Caches, ReadTracker {
    /** Bounds the pause after the limit on keys has been lowered. */
    private static final int MAX_EVICTED_PER_ITERATION = 2_000;

    /** The table may reach this size however short memory is. */
    private static final long MIN_TABLE_BYTES = 1 << 20;

    private final Store store;
    private final CallContext context;
    private final ClientRegistry clients;
    private final Setting<Long> maxKeys;
    private final Long2ObjectHashMap<TrackingClient> trackers = new Long2ObjectHashMap<>();
    private final TrackingTable reads = new TrackingTable();
    private final BroadcastTable broadcasts = new BroadcastTable();
    private boolean active;

    public ClientTracking(
            ClientRegistry clients,
            Store store,
            CallContext context,
            SettingRegistry settings,
            CommandTable commands,
            InfoRegistry info) {
        this.store = store;
        this.context = context;
        this.clients = clients;
        maxKeys =
                Setting.ofLong("tracking-table-max-keys", 1_000_000, 0, Long.MAX_VALUE)
                        .summary(
                                "How many keys are tracked for client-side caches before the oldest are invalidated; 0 for no limit.")
                        .declareIn(settings);
        clients.onReset(this::disable);
        info.section("clients", fields -> fields.add("tracking_clients", trackers.size()));
        info.section(
                "stats",
                fields ->
                        fields.add("tracking_total_keys", reads.getKeyCount())
                                .add("tracking_total_items", reads.getReadCount())
                                .add("tracking_total_prefixes", broadcasts.getPrefixCount()));
        TrackingCommands.register(commands, clients, this);
    }

    /** About how much memory the table of read keys takes. */
    public long getTableBytes() {
        return reads.estimateBytes();
    }

    @Override
    public boolean isActive() {
        return active;
    }

    @Override
    public void afterCall(Invocation call, Client client) {
        TrackingClient tracker = findTracker(client);
        if (tracker == null || call.isBlocked()) {
            return;
        }
        Command command = call.command();
        // A script's keys are only those that it may use. Its own calls record what it has read.
        if (command.has(Flag.READONLY)
                && tracker.cachesNextRead()
                && !command.categories().contains(Category.SCRIPTING)) {
            command.keyFinder()
                    .findKeys(
                            call,
                            (index, flags) -> {
                                if (!flags.contains(KeyFlag.NOT_KEY)) {
                                    trackRead(call.arg(index), client);
                                }
                            });
        }
        if (tracker.cachingOverride
                && !call.isNested()
                && !client.is(Mode.MULTI)
                && !call.entry().has(InternalFlag.KEEPS_CACHING_CHOICE)) {
            tracker.cachingOverride = false;
        }
    }

    private void trackRead(Bytes key, Client reader) {
        AllocationBudget budget = store.budget();
        long previousBytes = reads.estimateBytes();
        reads.add(key, reader.id(), trackers);
        budget.charge(Math.max(0, reads.estimateBytes() - previousBytes));
        evictExcessKeys(1);
        // The table may not grow while memory is short, since reads are never rejected.
        while (reads.estimateBytes() > Math.max(previousBytes, MIN_TABLE_BYTES)
                && budget.isNearLimit()) {
            notifyReaders(reads.getOldestKey(), null);
        }
    }

    private void evictExcessKeys(int maxCount) {
        long limit = maxKeys.get();
        for (int i = 0; i < maxCount && limit > 0 && reads.getKeyCount() > limit; i++) {
            notifyReaders(reads.getOldestKey(), null);
        }
    }

    @Override
    public void invalidate(Bytes key, boolean byCommand) {
        Client writer = byCommand ? context.runningClient() : null;
        broadcasts.recordChange(key, writer);
        notifyReaders(key, writer);
    }

    private void notifyReaders(Bytes key, @Nullable Client writer) {
        TrackingTable.Readers readers = reads.remove(key);
        if (readers != null) {
            List<Bytes> keys = List.of(key);
            readers.forEach(id -> {
                TrackingClient tracker = trackers.get(id);
                if (tracker != null
                        && tracker.scope != Scope.BCAST
                        && tracker.acceptsWriter(writer)) {
                    tracker.invalidate(keys);
                }
            });
        }
    }

    @Override
    public void invalidateAll() {
        trackers.values().forEach(TrackingClient::invalidateAll);
        reads.clear();
    }

    /**
     * Sends the pending BCAST invalidations. They are filtered by each client's key permissions, so
     * this must be called before those change.
     */
    public void sendBroadcasts() {
        broadcasts.send();
    }

    /** Runs once per iteration, just before replies are sent. */
    public void beforeFlush() {
        if (active) {
            broadcasts.send();
            evictExcessKeys(MAX_EVICTED_PER_ITERATION);
        }
    }

    /** CLIENT LIST's flags for the client: any of {@code t}, {@code R} and {@code B}. */
    public String formatFlags(Client client) {
        TrackingClient tracker = findTracker(client);
        return tracker == null
                ? ""
                : "t"
                        + (tracker.redirectBroken ? "R" : "")
                        + (tracker.scope == Scope.BCAST ? "B" : "");
    }

    /** CLIENT LIST's {@code redir}: -1 without tracking, and 0 without a redirection. */
    public long getRedirectId(Client client) {
        TrackingClient tracker = findTracker(client);
        return tracker == null ? -1 : tracker.redirectId;
    }

    @Nullable TrackingClient findTracker(Client client) {
        return trackers.get(client.id());
    }

    /** Turns tracking on, unless it is, and adds the prefixes, which must not be views. */
    TrackingClient enable(Client client, List<Bytes> prefixes) {
        TrackingClient tracker =
                trackers.computeIfAbsent(
                        client.id(), (long _) -> new TrackingClient(client, clients));
        prefixes.forEach(prefix -> broadcasts.add(tracker, prefix));
        client.set(Mode.TRACKING, true);
        active = true;
        return tracker;
    }

    void disable(Client client) {
        TrackingClient tracker = trackers.remove(client.id());
        if (tracker == null) {
            return;
        }
        broadcasts.remove(tracker);
        client.set(Mode.TRACKING, false);
        if (trackers.isEmpty()) {
            broadcasts.send(); // no receiver remains, but this releases the keys
            reads.clear();
            active = false;
        }
    }
}
