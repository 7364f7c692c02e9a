package dev.aerie.redis.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.protocol.ProtocolOptions;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.MalformedMessageException;
import dev.aerie.redis.cluster.wire.Message;
import dev.aerie.redis.cluster.wire.MessageDecoder;
import dev.aerie.redis.cluster.wire.MessageEncoder;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.store.key.HashSlots;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A whole cluster on one thread, repeatable from its seed. It checks the protocol's safety at every
 * message and election. Set {@code -Daerie.trace=true} to see each node's log.
 */
final class Simulation {
    static final boolean TRACES = Boolean.getBoolean("aerie.trace");

    /** In a cluster up to this size, every message also goes through its bytes. */
    private static final int MAX_ENCODING_NODES = 6;

    private record Term(String of, long epoch) {}

    final Scheduler scheduler = new Scheduler();
    final SplittableRandom random;
    final List<SimulatedNode> nodes = new ArrayList<>();
    final List<Runnable> stalled = new ArrayList<>();
    final long timeoutMillis;
    long maxDelayMillis = 2;
    long messages;
    long bytes;

    private final Map<String, SimulatedNode> byIp = new HashMap<>();
    private final Map<Term, SimulatedNode> winners = new HashMap<>();
    private final Set<Term> votes = new HashSet<>();

    Simulation(long seed, long timeoutMillis) {
        random = new SplittableRandom(seed);
        this.timeoutMillis = timeoutMillis;
    }

    /** A cluster that is up. Node i is in shard {@code i % shards}, and the first are primaries. */
    static Simulation createFormed(long seed, int nodes, int shards, long timeoutMillis) {
        var world = new Simulation(seed, timeoutMillis);
        List<String> ids =
                Stream.generate(() -> NodeNames.newId(world.random)).limit(nodes).toList();
        List<Slots> shares =
                IntStream.range(0, shards).mapToObj(shard -> share(shard, shards)).toList();
        ids.forEach(_ -> world.addNode());
        for (int i = 0; i < nodes; i++) {
            world.nodes.get(i).start(world.assignSlotsAndRoles(ids.get(i), ids, shares));
        }
        world.awaitConvergence();
        return world;
    }

    static Slots share(int shard, int shards) {
        return Slots.range(
                shard * HashSlots.COUNT / shards, (shard + 1) * HashSlots.COUNT / shards - 1);
    }

    private Topology assignSlotsAndRoles(String myId, List<String> ids, List<Slots> shares) {
        var topology = new Topology(myId);
        for (int i = 0; i < ids.size(); i++) {
            if (!ids.get(i).equals(myId)) {
                topology.add(new Node(ids.get(i), nodes.get(i).address));
            }
            Node node = topology.find(ids.get(i));
            if (i < shares.size()) {
                topology.assign(shares.get(i), node);
                topology.raiseConfigEpoch(node, i + 1L);
            } else {
                topology.makeReplica(node, topology.find(ids.get(i % shares.size())));
            }
        }
        return topology;
    }

    private SimulatedNode addNode() {
        var machine =
                new SimulatedNode(
                        this,
                        new Address(
                                "10.0." + nodes.size() / 256 + "." + nodes.size() % 256,
                                6379,
                                0,
                                16379));
        nodes.add(machine);
        byIp.put(machine.address.ip(), machine);
        return machine;
    }

    /** Starts a node that knows no other. */
    SimulatedNode addIsolatedNode() {
        SimulatedNode machine = addNode();
        machine.start(ClusterProtocol.newTopology(NodeNames.newId(random), random));
        return machine;
    }

    /** Redis's defaults, but that a replica's data is never too old. */
    ProtocolOptions options(Address address) {
        return new ProtocolOptions(
                address.withIp(""),
                "",
                "",
                timeoutMillis,
                timeoutMillis / 2,
                Long.MAX_VALUE,
                1,
                true,
                true,
                false);
    }

    SimulatedNode findNode(String ip) {
        return byIp.get(ip);
    }

    SimulatedNode pickNode() {
        return nodes.get(random.nextInt(nodes.size()));
    }

    long delay() {
        return random.nextLong(1, maxDelayMillis + 1);
    }

    /** Ends all partitions. What was stalled arrives late, as TCP sends it again. */
    void healPartitions() {
        nodes.forEach(machine -> machine.partitionId = 0);
        stalled.forEach(arrival -> scheduler.after(random.nextLong(500), arrival));
        stalled.clear();
    }

    Message observe(SimulatedNode sender, Message message) {
        messages++;
        bytes += MessageEncoder.computeLength(message);
        long epoch = message.header().currentEpoch();
        if (epoch > sender.savedEpoch) {
            throw new AssertionError("An epoch was told before it was saved");
        }
        if (message.type() == MessageType.VOTE) {
            assertThat(sender.savedVoteEpoch).as("the saved vote").isEqualTo(epoch);
            assertThat(votes.add(new Term(message.header().sender(), epoch)))
                    .as("the first vote in its epoch")
                    .isTrue();
        }
        try {
            return nodes.size() > MAX_ENCODING_NODES
                    ? message
                    : MessageDecoder.decode(
                            ByteBuffer.wrap(MessageEncoder.encode(message, false)), false);
        } catch (MalformedMessageException e) {
            throw new AssertionError(e);
        }
    }

    void onElected(SimulatedNode winner) {
        var term = new Term(winner.node().shard(), winner.node().configEpoch());
        assertThat(winners.put(term, winner)).as("an earlier winner of %s", term).isNull();
    }

    int elections() {
        return winners.size();
    }

    List<SimulatedNode> running() {
        return nodes.stream().filter(SimulatedNode::isRunning).toList();
    }

    /**
     * Whether all running nodes are up, and give each slot to the running primary that claims it.
     */
    boolean hasConverged() {
        List<SimulatedNode> running = running();
        if (!running.stream().allMatch(machine -> machine.member.isUp())) {
            return false;
        }
        List<Node> owners =
                running.stream().map(SimulatedNode::node).filter(Node::isVoter).toList();
        return owners.stream().mapToInt(owner -> owner.slots().size()).sum() == HashSlots.COUNT
                && running.stream()
                        .allMatch(machine ->
                                owners.stream()
                                        .allMatch(owner -> {
                                            Node seen = machine.member.topology().find(owner.id());
                                            return seen != null
                                                    && seen.slots().equals(owner.slots());
                                        }));
    }

    long awaitConvergence() {
        return await("all nodes agree", this::hasConverged);
    }

    /** Runs until the condition holds, and returns how long that took. */
    long await(String description, BooleanSupplier condition) {
        return await(description, 50, condition);
    }

    /**
     * As {@link #await(String, BooleanSupplier)}, testing the condition every {@code stepMillis}.
     */
    long await(String description, long stepMillis, BooleanSupplier condition) {
        long start = scheduler.now();
        while (!condition.getAsBoolean()) {
            if (scheduler.now() - start > 60_000 + 20 * timeoutMillis) {
                throw new AssertionError(
                        "It never came about that "
                                + description
                                + running().stream()
                                        .limit(8)
                                        .map(machine ->
                                                "\n\n"
                                                        + machine.member
                                                                .createFormatter()
                                                                .formatFile())
                                        .collect(Collectors.joining()));
            }
            scheduler.runFor(stepMillis);
        }
        return scheduler.now() - start;
    }
}
