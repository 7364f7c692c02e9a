package dev.aerie.redis.cluster.node;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.cluster.bus.BusSockets;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.resharding.SlotMigrations;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.Replication;
import dev.aerie.redis.store.key.HashSlots;
import java.io.IOException;
import java.time.Duration;

/** The parts of a server in cluster mode that the CLUSTER commands and the cluster cron use. */
public final class Cluster {

    private final ClusterProtocol protocol;
    private final ServerProtocolHost host;
    private final BusSockets sockets;
    private final SlotKeys keys;
    private final SlotRouter router;
    private final Replication replication;
    private final ClusterSettings settings;
    private final SlotMigrations migrations;

    Cluster(
            ClusterProtocol protocol,
            ServerProtocolHost host,
            BusSockets sockets,
            SlotKeys keys,
            SlotRouter router,
            Replication replication,
            ClusterSettings settings,
            SlotMigrations migrations) {
        this.migrations = migrations;
        this.protocol = protocol;
        this.host = host;
        this.sockets = sockets;
        this.keys = keys;
        this.router = router;
        this.replication = replication;
        this.settings = settings;
    }

    public ClusterProtocol protocol() {
        return protocol;
    }

    public BusSockets sockets() {
        return sockets;
    }

    public SlotKeys keys() {
        return keys;
    }

    public SlotMigrations migrations() {
        return migrations;
    }

    public EndpointType endpointType() {
        return settings.endpointType.get();
    }

    public long getReplicationOffset() {
        return replication.getOffset();
    }

    /** Throws if this replica could not apply its primary's data. */
    public void checkNotDiverged() {
        replication.checkNotDiverged();
    }

    /** Whether redirections and slot maps give {@code client} TLS ports instead of TCP ports. */
    public boolean usesTls(Client client) {
        return router.usesTls(client);
    }

    /** Applies the current settings to the protocol. */
    public void refresh() {
        protocol.configure(settings.createOptions(sockets.getPort()));
    }

    /** Runs an administrative {@code change}, which is saved and in effect when this returns. */
    public void applyAdminChange(Runnable change) {
        host.setAdministering(true);
        try {
            refresh();
            keys.finishDeletion();
            change.run();
            protocol.commitChanges();
        } finally {
            host.setAdministering(false);
        }
    }

    /**
     * Saves nodes.conf. A failure throws, whereas a failed save by the protocol stops the server.
     */
    public void saveNow() throws IOException {
        host.saveOrThrow(protocol.createFormatter().formatFile());
    }

    void startTimer(EventLoop loop, FailureHandler failureHandler) {
        loop.createTimeEvent(
                Duration.ZERO,
                _ -> {
                    tick(failureHandler);
                    return ClusterProtocol.TICK;
                });
    }

    /** Catches exceptions, since the loop deletes a timer whose first run throws. */
    private void tick(FailureHandler failureHandler) {
        try {
            refresh();
            protocol.tick();
            sockets.flush();
        } catch (RuntimeException | VirtualMachineError e) {
            failureHandler.reportFailure("cluster tick", e);
        }
    }

    /**
     * Makes loaded keys reachable: claims their slots if unassigned, and otherwise marks them as
     * importing. The leftovers of an atomic migration are trimmed instead.
     */
    void claimSlotsOfLoadedKeys(Log log) {
        if (protocol.myself().isReplica()) {
            return;
        }
        Topology topology = protocol.topology();
        Slots unownedSlots =
                Slots.range(0, HashSlots.COUNT - 1)
                        .minus(protocol.myself().slots())
                        .minus(topology.getTransferSlots())
                        .filter(slot ->
                                keys.count(slot) > 0 && !topology.importing().containsKey(slot));
        unownedSlots.stream()
                .forEach(slot -> {
                    Node owner = topology.getOwner(slot);
                    if (owner != null) {
                        topology.startImporting(slot, owner);
                    }
                });
        if (!unownedSlots.isEmpty()) {
            log.warning(
                    "There are keys in "
                            + unownedSlots.size()
                            + " slots that this node did not serve. It takes those that are free, and marks the rest as importing.");
            protocol.administration()
                    .addSlots(unownedSlots.filter(slot -> topology.getOwner(slot) == null));
        }
    }
}
