package dev.aerie.redis.cluster.simulation;

import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.protocol.ProtocolHost;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.NodesFile;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A node that runs the real bus protocol. Its disk is nodes.conf, and its data a replication
 * offset.
 */
final class SimulatedNode implements ProtocolHost {
    /** The power has gone in the middle of a save. */
    private static final class PowerFailure extends RuntimeException {}

    final Address address;
    final Set<SimulatedConnection> connections = new LinkedHashSet<>();
    final SimulatedData data;
    ClusterProtocol member;

    /** Machines hear each other while they are on one side. */
    int partitionId;

    boolean failsAtNextSave;
    long savedEpoch;
    long savedVoteEpoch;

    /** The last write that it has. A primary makes one each tick, if it may. */
    long offset;

    boolean diverged;

    private final Simulation simulation;
    private String file;
    private boolean wasReplica;
    private boolean paused;
    private long lastSynced;
    private String lastSyncedPrimaryId;

    SimulatedNode(Simulation simulation, Address address) {
        this.simulation = simulation;
        this.address = address;
        data = new SimulatedData(simulation, this);
    }

    boolean isPaused() {
        return paused;
    }

    boolean isRunning() {
        return member != null;
    }

    Node node() {
        return member.myself();
    }

    void start(Topology topology) {
        member =
                new ClusterProtocol(
                        topology,
                        simulation.options(address),
                        this,
                        data,
                        (ip, _) ->
                                new SimulatedConnection(simulation, this, simulation.findNode(ip)),
                        simulation.scheduler,
                        simulation.random.split());
        wasReplica = node().isReplica();
        paused = false;
        ClusterProtocol started = member;
        run(_ -> {});
        simulation.scheduler.after(
                simulation.random.nextLong(ClusterProtocol.TICK.toMillis()), () -> tick(started));
    }

    void restart() {
        if (!isRunning()) {
            start(NodesFile.parse(file, false));
        }
    }

    void crash() {
        member = null;
        data.onCrash();
        List.copyOf(connections).forEach(SimulatedConnection::close);
    }

    /** Hands the node an event, as the server would. */
    void run(Consumer<ClusterProtocol> event) {
        try {
            if (isRunning()) {
                event.accept(member);
                member.commitChanges();
            }
        } catch (PowerFailure _) {
            crash();
        }
    }

    private void tick(ClusterProtocol started) {
        if (member == started) {
            simulation.scheduler.after(ClusterProtocol.TICK.toMillis(), () -> tick(started));
            advanceReplication();
            run(ClusterProtocol::tick);
        }
    }

    private void advanceReplication() {
        Node primary = node().primary();
        SimulatedNode source = primary == null ? null : simulation.findNode(primary.address().ip());
        if (source != null && source.isRunning() && source.partitionId == partitionId) {
            offset = source.offset;
            lastSynced = simulation.scheduler.now();
            lastSyncedPrimaryId = primary.id();
        } else if (node().isVoter() && member.isUp() && !paused) {
            offset++;
        }
    }

    @Override
    public void save(String text) {
        boolean fails = failsAtNextSave;
        failsAtNextSave = false;
        if (!fails || simulation.random.nextBoolean()) {
            file = text;
            savedEpoch = member.topology().currentEpoch();
            savedVoteEpoch = member.topology().lastVoteEpoch();
            if (wasReplica && node().isVoter()) {
                simulation.onElected(this);
            }
            wasReplica = node().isReplica();
        }
        if (fails) {
            throw new PowerFailure();
        }
    }

    @Override
    public void reconfigure() {}

    @Override
    public long getReplicationOffset() {
        return offset;
    }

    @Override
    public boolean hasDiverged() {
        return diverged;
    }

    @Override
    public long getDataAgeMillis() {
        return node().primaryOrSelf().id().equals(lastSyncedPrimaryId)
                ? simulation.scheduler.now() - lastSynced
                : Long.MAX_VALUE;
    }

    @Override
    public boolean pauseWrites() {
        data.cancel();
        paused = true;
        return true;
    }

    @Override
    public void resumeWrites() {
        paused = false;
    }

    @Override
    public void deleteKeys(Slots slots) {
        data.deleteKeys(slots);
    }

    @Override
    public void deliver(Body.Publication publication, boolean toShard) {}

    @Override
    public void log(String event) {
        if (Simulation.TRACES) {
            IO.println(
                    simulation.scheduler.now() + " " + address.ip() + " " + node() + ": " + event);
        }
    }
}
