package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.NodeFormatter;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Message;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.NodeNames;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The state machine of the Redis Cluster protocol, without sockets, threads or files. Messages, a
 * periodic tick and administrative commands drive it.
 *
 * <p>Each event ends with {@link #commitChanges}, which saves the state before any message is sent
 * and before the server is notified. So a node never acts on state that a crash would lose.
 */
public final class ClusterProtocol {
    public static final Duration TICK = Duration.ofMillis(100);

    final ProtocolHost host;
    final HandoffHost handoffHost;
    final RandomGenerator random;
    final ProtocolClock clock;
    final MessageBus bus;
    final ClusterMembership membership;
    final Gossip gossip = new Gossip(this);
    final FailureDetector failureDetector = new FailureDetector(this);
    final SlotOwnership slotOwnership = new SlotOwnership(this);
    final Election election = new Election(this);
    final ManualFailover manualFailover = new ManualFailover(this);
    private final Voting voting = new Voting(this);
    private final ReplicaMigration replicaMigration = new ReplicaMigration(this);
    private final AdminOperations administration = new AdminOperations(this);
    private final SourceHandoff sourceHandoff = new SourceHandoff(this);
    private final TargetHandoff targetHandoff = new TargetHandoff(this);
    private final SlotTransfers transfers = new SlotTransfers(this);
    private final ClusterHealth health;
    Topology topology;
    ProtocolOptions options;

    /** The shard whose replication stream this node's data and offset come from. */
    private String dataShard;

    public ClusterProtocol(
            Topology topology,
            ProtocolOptions options,
            ProtocolHost host,
            HandoffHost handoffHost,
            Network network,
            Clock systemClock,
            RandomGenerator random) {
        this.topology = topology;
        this.options = options;
        this.host = host;
        this.handoffHost = handoffHost;
        this.random = random;
        dataShard = topology.myself().shard();
        clock = new ProtocolClock(systemClock);
        bus = new MessageBus(this, network);
        membership = new ClusterMembership(this);
        health = new ClusterHealth(this);
        topology.nodes().forEach(node -> node.linkState().failedAt = clock.now());
        applyOptionsToMyself();
    }

    /** A node that knows no other, in a shard of its own. */
    public static Topology newTopology(String id, RandomGenerator random) {
        var topology = new Topology(id);
        topology.setShard(topology.myself(), NodeNames.newId(random));
        return topology;
    }

    public Topology topology() {
        return topology;
    }

    public Node myself() {
        return topology.myself();
    }

    public ProtocolClock clock() {
        return clock;
    }

    /** Returns the nodes whose handshake is in progress. Their ids are random placeholders. */
    public List<Node> getHandshakeNodes() {
        return membership.getHandshakeNodes();
    }

    public String getInternalSecret() {
        return gossip.getInternalSecret();
    }

    /** Sets the secret that this node proposes. It must come from a secure random source. */
    public void proposeInternalSecret(String secret) {
        gossip.setInternalSecret(secret);
    }

    public BusStats getBusStats() {
        return bus.stats;
    }

    public AdminOperations administration() {
        return administration;
    }

    public SourceHandoff sourceHandoff() {
        return sourceHandoff;
    }

    public TargetHandoff targetHandoff() {
        return targetHandoff;
    }

    public SlotTransfers transfers() {
        return transfers;
    }

    /**
     * Returns whether {@code barrier} is reached by each replica of this node that has not failed.
     */
    public boolean isReached(HandoffHost.WriteBarrier barrier) {
        return barrier.isReached(
                (int) myself().replicas().stream().filter(replica -> !replica.hasFailed()).count());
    }

    /** Whether keys may be served. */
    public boolean isUp() {
        return health.isUp();
    }

    /** Whether this node reaches most primaries, and has had the time to learn of a failover. */
    public boolean isInMajority() {
        return health.isInMajority();
    }

    public int countFailureReports(Node node) {
        return failureDetector.getReporters(node).size();
    }

    public void configure(ProtocolOptions newOptions) {
        clock.refresh();
        if (!newOptions.equals(options)) {
            options = newOptions;
            applyOptionsToMyself();
            bus.schedulePongBroadcast();
            health.invalidate();
        }
        commitChanges();
    }

    void applyOptionsToMyself() {
        Address address = options.address();
        topology.setAddress(
                myself(),
                address.ip().isEmpty() ? address.withIp(myself().address().ip()) : address);
        topology.setAttributes(
                myself(), options.hostname(), options.nodeName(), options.neverFailsOver());
    }

    /** To be called every {@link #TICK}. */
    public void tick() {
        clock.refresh();
        membership.tick();
        failureDetector.tick();
        slotOwnership.skipChainedPrimary();
        manualFailover.tick();
        election.advance();
        replicaMigration.tick();
        sourceHandoff.tick();
        advanceTransfers();
        health.invalidate();
        commitChanges();
    }

    /** Starts the trims that a pause of writes has deferred, without waiting for the next tick. */
    public void onWritesResumed() {
        clock.refresh();
        advanceTransfers();
        commitChanges();
    }

    private void advanceTransfers() {
        targetHandoff.advance(); // a replica that was just promoted must not trim what it inherits
        transfers.tick();
    }

    /** Sends a client's message to all other nodes, or to those of this shard. */
    public void publish(Body.Publication publication, boolean toShard) {
        bus.publish(publication, toShard);
    }

    public void onClosed(Link link) {
        bus.detach(link);
    }

    /** Handles a message. The caller must {@link #commitChanges} after the last of a batch. */
    public void receive(Link link, Message message) {
        clock.refresh();
        bus.stats.countReceived(message.type());
        Node sender = membership.identifySender(link, message);
        if (sender != null) {
            sender.linkState().dataReceived = clock.now();
            sender.linkState().offset = message.header().offset();
            topology.observeEpoch(message.header().currentEpoch());
            handle(link, sender, message);
            manualFailover.onHeader(sender, message.header());
        }
        if (message.type() == MessageType.PING || message.type() == MessageType.MEET) {
            bus.sendHeartbeat(link, MessageType.PONG);
        }
    }

    private void handle(Link link, Node sender, Message message) {
        switch (message.body()) {
            case Body.Heartbeat heartbeat -> {
                boolean isReply =
                        message.type() == MessageType.PONG && link == sender.linkState().outbound;
                if (isReply) {
                    failureDetector.onPong(sender);
                }
                slotOwnership.onHeartbeat(link, sender, message.header(), heartbeat.shard());
                gossip.processHeartbeat(sender, message.header(), heartbeat);
                if (isReply) {
                    sourceHandoff.onPong(sender);
                }
            }
            case Body.Failure(String node) -> failureDetector.onFailure(sender, node);
            case Body.Update update -> slotOwnership.onUpdate(update);
            case Body.Publication publication ->
                    host.deliver(publication, message.type() == MessageType.SHARD_PUBLISH);
            case Body.Empty _ -> {
                switch (message.type()) {
                    case VOTE_REQUEST -> voting.onRequest(link, sender, message.header());
                    case VOTE -> election.onVote(sender, message.header());
                    case PAUSE_REQUEST -> manualFailover.onPauseRequest(sender);
                    default -> {} // for a module of Redis
                }
            }
        }
    }

    /** Saves a changed topology, then notifies the host and sends the queued messages. */
    public void commitChanges() {
        sourceHandoff.advance();
        targetHandoff.advance();
        boolean changed = topology.getAndClearChanged();
        if (changed) {
            host.save(createFormatter().formatFile());
            health.invalidate();
        }
        boolean healthChanged = health.update();
        if (changed || healthChanged) {
            host.reconfigure();
        }
        updateDataShard();
        manualFailover.endIfRoleChanged();
        bus.flush();
    }

    private void updateDataShard() {
        Node primary = myself().primaryOrSelf();
        if (!dataShard.equals(myself().shard())
                && !primary.isReplica()
                && (primary == myself() || host.getDataAgeMillis() != Long.MAX_VALUE)) {
            dataShard = myself().shard();
        }
    }

    /**
     * Returns the replication offset that ranks this node in an election. It is 0 while a replica
     * that has moved to another shard still has the former shard's data.
     */
    long getShardOffset() {
        return dataShard.equals(myself().shard()) ? host.getReplicationOffset() : 0;
    }

    public NodeFormatter createFormatter() {
        return new NodeFormatter(topology, clock::toUnixMillis);
    }

    /** Becomes a replica of {@code primary}, and broadcasts the change. */
    void follow(Node primary) {
        if (myself().primary() != primary) {
            host.log("This node now follows " + primary);
            topology.makeReplica(myself(), primary);
            election.abort();
            manualFailover.abortRequest();
            bus.schedulePongBroadcast();
        }
    }
}
