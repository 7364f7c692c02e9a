package dev.aerie.redis.core.processor;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.runtime.ExpiryControl;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Postpones writes, or all commands, for CLIENT PAUSE, failover and shutdown. No key expires or is
 * evicted meanwhile.
 */
public final class ClientPause {

    private final ExpiryControl expiry;
    private final ResumeQueue resumeQueue;
    private final TransactionQueue transactions;
    private final Set<Object> owners = new HashSet<>();
    private final Set<Client> postponed = new LinkedHashSet<>();
    private boolean active;
    private boolean pausesAll;

    public ClientPause(
            TransactionQueue transactions,
            ResumeQueue resumeQueue,
            ExpiryControl expiry,
            ClientRegistry clients) {
        this.expiry = expiry;
        this.resumeQueue = resumeQueue;
        this.transactions = transactions;
        clients.onReset(postponed::remove);
    }

    /** Whether writes, at least, are paused. */
    public boolean isActive() {
        return active;
    }

    /** Pauses writes until {@link #resumeWrites} is called with the same {@code owner}. */
    public void pauseWrites(Object owner) {
        owners.add(owner);
        active = true;
        expiry.setSuspended(this, true);
    }

    public void resumeWrites(Object owner) {
        if (owners.remove(owner)) {
            active = !owners.isEmpty();
            expiry.setSuspended(this, active);
            postponed.forEach(resumeQueue::retry);
            postponed.clear();
        }
    }

    /** Suspends the client until the pause ends, if the pause applies to this call. */
    boolean tryPostpone(Invocation call) {
        Client client = call.client();
        boolean applies =
                client.connection() != null
                        && !ClientType.of(client).isReplicationLink()
                        && (pausesAll
                                || transactions.anyCallHasFlag(call, Flag.WRITE)
                                || transactions.anyCallHasFlag(call, Flag.MAY_REPLICATE));
        if (applies) {
            client.set(Mode.SUSPENDED, true);
            postponed.add(client);
        }
        return applies;
    }

    /** Sets whether a pause applies to every command, and not only to writes. */
    public void setPausesAll(boolean pausesAll) {
        this.pausesAll = pausesAll;
    }

    public int getPostponedCount() {
        return postponed.size();
    }
}
