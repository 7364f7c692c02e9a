package dev.aerie.redis.replication;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.processor.CommandFilter;
import dev.aerie.redis.core.processor.FilterResult;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.replication.primary.ReplicaRegistry;
import dev.aerie.redis.replication.replica.PrimaryLink;
import org.jspecify.annotations.Nullable;

/**
 * Rejects writes on a read-only replica or below {@code min-replicas-to-write}, and stale reads.
 */
final class RoleFilter implements CommandFilter {
    private static final String READ_ONLY_ERROR =
            "READONLY You can't write against a read only replica.";
    private static final String NO_REPLICAS_ERROR = "NOREPLICAS Not enough good replicas to write.";
    private static final String MASTER_DOWN_ERROR =
            "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";

    private final WritableReplicaExpiry localExpiry;
    private final ReplicationSettings settings;
    private final ReplayState replay;
    private final Transactions transactions;
    private final PrimaryLink link;
    private final ReplicaRegistry replicas;

    private boolean needsReplicas;
    private boolean active;

    RoleFilter(
            PrimaryLink link,
            ReplicaRegistry replicas,
            WritableReplicaExpiry localExpiry,
            Transactions transactions,
            ReplayState replay,
            ReplicationSettings settings) {
        this.localExpiry = localExpiry;
        this.settings = settings;
        this.replay = replay;
        this.transactions = transactions;
        this.link = link;
        this.replicas = replicas;

        replicas.observeMinReplicas(minimum -> {
            needsReplicas = minimum > 0;
            updateActivation();
        });
    }

    void updateActivation() {
        active = needsReplicas || link.getAddress() != null;
    }

    @Override
    public FilterResult check(Invocation call) {
        return active && !replay.isReplaying(ReplayState.Source.PRIMARY)
                ? FilterResult.rejectIfError(findError(call))
                : FilterResult.ACCEPTED;
    }

    @Override
    public boolean isIdle() {
        return !active;
    }

    private @Nullable String findError(Invocation call) {
        var primary = link.getAddress();
        if (primary == null) {
            return replicas.hasTooFewGoodReplicas() && involves(call, Flag.WRITE)
                    ? NO_REPLICAS_ERROR
                    : null;
        }
        if (isRedirected(call)) {
            return "REDIRECT " + primary.host() + ":" + primary.port();
        }
        if (involves(call, Flag.WRITE) && settings.readOnly.get()) {
            return READ_ONLY_ERROR;
        }
        if (call.entry().has(Flag.WRITE)) {
            localExpiry.trackKeys(call);
        }
        if (link.isUp()
                || settings.servesStaleData.get()
                || transactions.allCallsHaveFlag(call, Flag.STALE)) {
            return null;
        }
        return call.script() == null
                ? MASTER_DOWN_ERROR
                : "ERR Can not execute the command on a stale replica";
    }

    /**
     * Whether a client that has sent CLIENT CAPA redirect must send {@code call} to the primary.
     */
    private boolean isRedirected(Invocation call) {
        Client client = call.client();
        return client.is(Client.Mode.FOLLOWS_REDIRECTS)
                && (involves(call, Flag.WRITE)
                        || (involves(call, Flag.READONLY) && !client.is(Client.Mode.READONLY)));
    }

    private boolean involves(Invocation call, Flag flag) {
        return transactions.anyCallHasFlag(call, flag);
    }
}
