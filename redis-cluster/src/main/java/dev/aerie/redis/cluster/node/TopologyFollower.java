package dev.aerie.redis.cluster.node;

import dev.aerie.redis.cluster.bus.BusSockets;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.resharding.SlotMigrations;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.replication.Replication;
import java.util.ArrayList;
import java.util.List;

/** Applies the protocol's changes to routing, to clients and to the server's replication role. */
final class TopologyFollower implements ServerProtocolHost.Listener {
    private final ClusterProtocol protocol;
    private final SlotRouter router;
    private final MisplacedClientEvictor evictor;
    private final Replication replication;
    private final SlotKeys keys;
    private final BusSockets sockets;
    private final ServerTls tls;
    private final SlotMigrations migrations;

    /** They run at once for each change, even in the middle of a command. */
    private final List<Runnable> routingListeners = new ArrayList<>();

    /** Set while a change waits for a slow command to end. */
    private boolean changePending;

    TopologyFollower(
            ClusterProtocol protocol,
            SlotRouter router,
            MisplacedClientEvictor evictor,
            Replication replication,
            SlotKeys keys,
            BusSockets sockets,
            ServerTls tls,
            SlotMigrations migrations) {
        this.protocol = protocol;
        this.router = router;
        this.evictor = evictor;
        this.replication = replication;
        this.keys = keys;
        this.sockets = sockets;
        this.tls = tls;
        this.migrations = migrations;
    }

    void addRoutingListener(Runnable listener) {
        routingListeners.add(listener);
    }

    @Override
    public void onTopologyChanged(boolean isMidCommand) {
        router.refresh();
        routingListeners.forEach(Runnable::run);
        changePending = true;
        if (!isMidCommand) {
            followPendingChange();
        }
    }

    @Override
    public void onManualFailover() {
        migrations.cancel("manual failover");
    }

    @Override
    public void onSaveFailed() {
        router.rejectAll();
        sockets.disable();
    }

    void followPendingChange() {
        if (changePending) {
            changePending = false;
            evictor.evictMisplacedClients();
            followRole();
            migrations.onTopologyChanged();
        }
    }

    void followRole() {
        Node primary = protocol.myself().primary();
        if (!protocol.myself().isReplica()) {
            replication.promote();
        } else if (primary != null && primary.hasAddress()) {
            keys.cancelDeletion();
            replication.replicateFrom(
                    primary.address().ip(), primary.address().clientPort(tls.securesReplication()));
        }
    }
}
