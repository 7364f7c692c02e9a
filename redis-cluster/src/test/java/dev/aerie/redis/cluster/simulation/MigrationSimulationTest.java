package dev.aerie.redis.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.cluster.protocol.AdminOperations;
import dev.aerie.redis.cluster.state.TaskState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Moves slots while a client writes to them, and injects a fault at a random moment. A write counts
 * as acknowledged once WAIT would confirm it.
 */
class MigrationSimulationTest {
    private static final long TIMEOUT = 1_000;
    private static final long STEP_MILLIS = 2;

    /** Each acts on a node that is the source, the target or a replica of either. */
    enum Fault {
        CANCEL,
        CRASH,
        POWER_FAILURE_IN_SAVE,
        MANUAL_FAILOVER,
        FORCED_FAILOVER,
        ISOLATE_NODE,
        ISOLATE_SHARD,
        ISOLATE_BOTH_PRIMARIES,
        BUMP_EPOCH
    }

    private final Set<Integer> acknowledgedWrites = new HashSet<>();
    private final Map<Integer, BooleanSupplier> pendingWrites = new HashMap<>();
    private Simulation world;
    private SimulatedNode source;
    private SimulatedNode target;
    private int writeCount;

    static Stream<Arguments> listCases() {
        return LongStream.range(0, Long.getLong("aerie.seeds", 32))
                .boxed()
                .flatMap(seed -> Stream.of(Fault.values()).map(fault -> Arguments.of(fault, seed)));
    }

    @ParameterizedTest
    @MethodSource("listCases")
    void faultLeavesOneOwnerWithAllAcknowledgedWrites(Fault fault, long seed) {
        startCluster(31 * seed + fault.ordinal(), seed % 8 >= 6);
        target.data.startImport(source.data);
        TaskState state =
                List.of(
                                TaskState.SEND_STREAM,
                                TaskState.HANDOFF,
                                TaskState.STREAM_EOF,
                                TaskState.STREAM_EOF)
                        .get(world.random.nextInt(4));
        world.await(
                "the source is in the state " + state,
                1,
                () -> source.data.getTaskState() == state);
        world.scheduler.runFor(world.random.nextInt(state == TaskState.STREAM_EOF ? 24 : 8));

        SimulatedNode primary = seed % 2 == 0 ? source : target;
        injectFault(fault, primary, seed % 8 / 2 == 1 ? getReplica(primary) : primary);
        world.scheduler.runFor(
                world.random.nextLong(world.random.nextBoolean() ? TIMEOUT / 2 : 4 * TIMEOUT));
        world.healPartitions();
        for (SimulatedNode node : world.nodes) {
            node.failsAtNextSave = false;
            node.restart();
        }
        world.await(
                "the migration has ended",
                () ->
                        world.hasConverged()
                                && world.nodes.stream()
                                        .allMatch(MigrationSimulationTest::isSettled));
        int writesBefore = acknowledgedWrites.size();
        world.scheduler.runFor(3 * TIMEOUT);

        assertThat(world.hasConverged()).isTrue();
        assertThat(acknowledgedWrites).as("writes continue").hasSizeGreaterThan(writesBefore);
        List<SimulatedNode> owners =
                world.nodes.stream()
                        .filter(node -> node.node().slots().intersects(SimulatedData.MOVING_SLOTS))
                        .toList();
        assertThat(owners).hasSize(1);
        assertThat(
                        acknowledgedWrites.stream()
                                .filter(Predicate.not(owners.getFirst().data.writes::contains)))
                .as("lost writes")
                .isEmpty();
        assertThat(world.nodes)
                .as("nodes with leftover keys")
                .allMatch(node ->
                        node.node().shard().equals(owners.getFirst().node().shard())
                                || node.data.writes.isEmpty());
    }

    /**
     * Nodes 0 to 4 are primaries, and 5 to 9 their replicas. The target has no slots if {@code
     * isTargetNew}.
     */
    private void startCluster(long seed, boolean isTargetNew) {
        world = Simulation.createFormed(seed, 10, 5, TIMEOUT);
        source = world.nodes.get(0);
        target = world.nodes.get(1);
        if (isTargetNew) {
            target = world.addIsolatedNode();
            SimulatedNode replica = world.addIsolatedNode();
            List.of(target, replica)
                    .forEach(node ->
                            node.run(member -> member.administration().meet(source.address)));
            world.await(
                    "all nodes have met",
                    () ->
                            world.nodes.stream()
                                    .allMatch(node -> node.member.topology().nodes().size() == 12));
            replica.run(member ->
                    member.administration().replicate(member.topology().find(target.node().id())));
            world.scheduler.runFor(2 * TIMEOUT);
        }
        step();
        world.scheduler.runFor(200);
    }

    private SimulatedNode getReplica(SimulatedNode primary) {
        return world.findNode(primary.node().replicas().getFirst().address().ip());
    }

    private void injectFault(Fault fault, SimulatedNode primary, SimulatedNode node) {
        switch (fault) {
            case CANCEL -> primary.data.cancel();
            case CRASH -> node.crash();
            case POWER_FAILURE_IN_SAVE -> node.failsAtNextSave = true;
            case MANUAL_FAILOVER -> failOver(primary, AdminOperations.FailoverMode.COORDINATED);
            case FORCED_FAILOVER -> failOver(primary, AdminOperations.FailoverMode.FORCE);
            case ISOLATE_NODE -> node.partitionId = 1;
            case ISOLATE_SHARD -> primary.partitionId = getReplica(primary).partitionId = 1;
            case ISOLATE_BOTH_PRIMARIES -> source.partitionId = target.partitionId = 1;
            case BUMP_EPOCH ->
                    primary.run(member ->
                            member.topology()
                                    .raiseConfigEpoch(
                                            member.myself(), member.topology().currentEpoch() + 3));
        }
    }

    private void failOver(SimulatedNode primary, AdminOperations.FailoverMode mode) {
        getReplica(primary)
                .run(member -> member.administration().failOver(member.myself().primary(), mode));
    }

    private static boolean isSettled(SimulatedNode node) {
        TaskState state = node.data.getTaskState();
        return (state == TaskState.NONE || state.hasEnded())
                && node.member.topology().getFence() == null;
    }

    /** The client writes to every node that would accept it, as clients with stale slot maps do. */
    private void step() {
        world.scheduler.after(STEP_MILLIS, this::step);
        Set<String> acceptingShards = new HashSet<>();
        for (SimulatedNode node : world.nodes) {
            node.data.step();
            if (node.data.acceptsWrites()) {
                acceptingShards.add(node.node().shard());
                if (world.random.nextInt(4) == 0) {
                    pendingWrites.put(writeCount, node.data.write(writeCount));
                    writeCount++;
                }
            }
        }
        assertThat(acceptingShards.size()).as("shards that accept writes").isLessThan(2);
        pendingWrites
                .entrySet()
                .removeIf(write ->
                        write.getValue().getAsBoolean()
                                ? acknowledgedWrites.add(write.getKey())
                                : write.getKey() < writeCount - 50);
    }
}
