package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.resharding.MigrationSettings;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.processor.CommandFilter;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.FilterResult;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.transaction.Transactions;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Postpones the writes to the slots that this primary is handing off. After the write pause timeout
 * it rejects them instead, for as long as the outcome is unknown.
 */
final class WriteFence implements CommandFilter {
    private static final FilterResult REJECTED =
            new FilterResult.Rejected(
                    "TRYAGAIN The slot is being handed off, and its target has not answered");

    private final ClusterProtocol protocol;
    private final RequestSlotInfo request;
    private final Transactions transactions;
    private final ResumeQueue resumeQueue;
    private final MigrationSettings settings;
    private final Clock clock;
    private final Set<Client> postponedClients = new LinkedHashSet<>();
    private Slots slots = Slots.NONE;
    private boolean isPausing;
    private long pausedAtNanos;

    WriteFence(
            ClusterProtocol protocol,
            RequestSlotInfo request,
            Transactions transactions,
            ResumeQueue resumeQueue,
            MigrationSettings settings,
            Clock clock) {
        this.protocol = protocol;
        this.request = request;
        this.transactions = transactions;
        this.resumeQueue = resumeQueue;
        this.settings = settings;
        this.clock = clock;
    }

    void register(FilterChain filters, ClientRegistry clients, IncrementalTaskRunner tasks) {
        filters.add(this);
        clients.onReset(postponedClients::remove);
        tasks.addAction(() -> {
            if (isPausing
                    && (clock.nanoTime() - pausedAtNanos) / 1_000_000
                            >= settings.getPauseTimeoutMillis()) {
                endPause();
            }
        });
    }

    /** Follows the fence of the topology. */
    void refresh() {
        boolean wasIdle = isIdle();
        slots = protocol.myself().isReplica() ? Slots.NONE : protocol.topology().getFencedSlots();
        if (isIdle()) {
            endPause();
        } else if (wasIdle) {
            isPausing = true;
            pausedAtNanos = clock.nanoTime();
        }
    }

    private void endPause() {
        isPausing = false;
        postponedClients.forEach(resumeQueue::retry);
        postponedClients.clear();
    }

    @Override
    public boolean isIdle() {
        return slots.isEmpty();
    }

    @Override
    public FilterResult check(Invocation call) {
        if (isIdle()) {
            return FilterResult.ACCEPTED;
        }
        request.collect(call, false);
        boolean hasSlot = request.slot != RequestSlotInfo.NO_SLOT;
        boolean isFenced = hasSlot && slots.contains(request.slot);
        // A script may write to any slot, and cannot be postponed once it runs.
        boolean mayWriteFencedSlot =
                (request.writes && (isFenced || !hasSlot))
                        || (transactions.anyCallHasFlag(call, Flag.MAY_REPLICATE)
                                && !call.isMessage());
        Client client = call.client();
        if (mayWriteFencedSlot
                && isPausing
                && client.connection() != null
                && call.script() == null) {
            client.set(Client.Mode.SUSPENDED, true);
            postponedClients.add(client);
            return FilterResult.DEFERRED;
        }
        return isFenced && request.writes ? REJECTED : FilterResult.ACCEPTED;
    }
}
