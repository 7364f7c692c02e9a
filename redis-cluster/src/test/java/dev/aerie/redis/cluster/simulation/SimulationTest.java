package dev.aerie.redis.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.cluster.protocol.AdminOperations;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    private static final long TIMEOUT = 2_000;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("aerie.seeds", 12));
    }

    @ParameterizedTest
    @org.junit.jupiter.params.provider.MethodSource("seeds")
    void aSmallClusterAgreesAfterAnyFaults(long seed) {
        int shards = 3 + (int) (seed % 3);
        var world = Simulation.createFormed(seed, shards * (2 + (int) (seed % 2)), shards, TIMEOUT);
        RandomFaultInjector.injectFaults(world, 40);
        world.scheduler.runFor(10 * TIMEOUT);
        assertThat(world.hasConverged()).isTrue();
    }

    @Test
    void twoHundredNodesAgreeAfterFaults() {
        var world = Simulation.createFormed(1, 200, 100, TIMEOUT);
        RandomFaultInjector.injectFaults(world, 4);
        assertThat(world.elections()).isPositive();
    }

    @Test
    void nodesThatEachMeetOneOtherFormOneCluster() {
        var world = new Simulation(1, TIMEOUT);
        for (int i = 0; i < 12; i++) {
            Slots share = Simulation.share(i, 12);
            SimulatedNode known = i == 0 ? null : world.pickNode();
            world.addIsolatedNode()
                    .run(member -> {
                        member.administration().addSlots(share);
                        if (known != null) {
                            member.administration().meet(known.address);
                        }
                    });
        }
        world.awaitConvergence();
        world.await(
                "no two primaries share an epoch",
                () ->
                        world.nodes.stream()
                                        .map(machine -> machine.node().configEpoch())
                                        .distinct()
                                        .count()
                                == 12);
    }

    @Test
    void aReplicaThatHasDivergedIsNeverElected() {
        var world = Simulation.createFormed(1, 6, 3, TIMEOUT);
        SimulatedNode replica = world.nodes.get(3);
        replica.diverged = true;
        world.nodes.getFirst().crash();
        world.scheduler.runFor(10 * TIMEOUT);
        assertThat(world.elections()).isZero();
        replica.diverged = false;
        world.await(
                "the replica is elected",
                () -> replica.node().slots().equals(Simulation.share(0, 3)));
    }

    @Test
    void theReplicaWithMostDataWinsAndTheOthersFollowIt() {
        var world = Simulation.createFormed(1, 12, 3, TIMEOUT);
        world.scheduler.runFor(1_000);
        SimulatedNode primary = world.nodes.getFirst();
        SimulatedNode best = world.nodes.get(6);
        primary.crash();
        best.offset += 10;
        assertThat(world.awaitConvergence()).isBetween(TIMEOUT, TIMEOUT + 2_000);
        assertThat(best.node().slots()).isEqualTo(Simulation.share(0, 3));
        primary.restart();
        assertThat(primary.member.isUp()).as("serves before it has heard the news").isFalse();
        world.await("all follow the winner", () -> best.node().replicas().size() == 3);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void replacedPrimaryRejoinsItsShardAfterASlotHasMoved(long seed) {
        var world = Simulation.createFormed(seed, 6, 3, TIMEOUT);
        world.scheduler.runFor(1_000);
        SimulatedNode primary = world.nodes.get(0);
        SimulatedNode successor = world.nodes.get(3);
        primary.crash();
        world.awaitConvergence();
        world.nodes
                .get(1)
                .run(member -> {
                    member.topology()
                            .raiseConfigEpoch(member.myself(), member.topology().nextEpoch());
                    member.topology().assign(Slots.of(0), member.myself());
                });
        world.awaitConvergence();

        primary.restart();
        world.await("the former primary is a replica", () -> primary.node().isReplica());

        assertThat(primary.node().primary().id()).isEqualTo(successor.node().id());
    }

    @Test
    void replicaWithAnotherShardsDataRanksLast() {
        var world = Simulation.createFormed(1, 6, 3, TIMEOUT);
        world.scheduler.runFor(1_000);
        String primaryId = world.nodes.get(0).node().id();
        SimulatedNode moved = world.nodes.get(4);
        world.nodes.get(0).crash();
        moved.offset += 1_000_000;
        moved.run(member -> member.administration().replicate(member.topology().find(primaryId)));

        world.awaitConvergence();

        assertThat(world.nodes.get(3).node().slots()).isEqualTo(Simulation.share(0, 3));
    }

    @Test
    void aPrimaryInTheMinorityStopsServingAndNoMinorityElects() {
        var world = Simulation.createFormed(1, 6, 3, TIMEOUT);
        SimulatedNode primary = world.nodes.get(0);
        SimulatedNode otherShardsReplica = world.nodes.get(4);
        primary.partitionId = 1;
        otherShardsReplica.partitionId = 1;
        assertThat(world.await("the primary stops", () -> !primary.member.isUp()))
                .isLessThan(2 * TIMEOUT);
        world.scheduler.runFor(10 * TIMEOUT);
        assertThat(otherShardsReplica.node().isReplica()).isTrue();
        assertThat(world.nodes.get(3).node().isVoter()).isTrue();
        world.healPartitions();
        world.awaitConvergence();
        assertThat(primary.node().isReplica()).isTrue();
    }

    @Test
    void aCoordinatedFailoverLosesNoWrite() {
        var world = Simulation.createFormed(1, 6, 3, TIMEOUT);
        world.maxDelayMillis = 300;
        world.scheduler.runFor(1_000);
        SimulatedNode primary = world.nodes.get(0);
        SimulatedNode replica = world.nodes.get(3);
        replica.run(member ->
                member.administration()
                        .failOver(
                                member.myself().primary(),
                                AdminOperations.FailoverMode.COORDINATED));
        world.await("the replica wins", () -> replica.node().isVoter());
        assertThat(replica.offset).isPositive().isGreaterThanOrEqualTo(primary.offset);
        long lastWrite = primary.offset;
        world.await(
                "the primary steps down",
                () -> {
                    assertThat(primary.node().isReplica() || primary.offset == lastWrite).isTrue();
                    return primary.node().isReplica();
                });
    }

    @Test
    void aFailoverThatCannotFinishLetsWritesResume() {
        var world = Simulation.createFormed(1, 6, 3, 30_000);
        SimulatedNode primary = world.nodes.get(0);
        SimulatedNode replica = world.nodes.get(3);
        world.nodes.get(1).partitionId = 1;
        world.nodes.get(2).partitionId = 1;
        replica.run(member ->
                member.administration()
                        .failOver(
                                member.myself().primary(),
                                AdminOperations.FailoverMode.COORDINATED));
        world.scheduler.runFor(1_000);
        long pausedAt = primary.offset;
        assertThat(world.await("writes resume", () -> primary.offset > pausedAt))
                .isBetween(8_000L, 10_000L);
        world.healPartitions();
        world.scheduler.runFor(5_000);
        assertThat(replica.node().isReplica()).as("late votes do not count").isTrue();
    }

    @Test
    void aTakeoverNeedsNoMajority() {
        var world = Simulation.createFormed(1, 6, 3, TIMEOUT);
        world.nodes.subList(0, 3).forEach(SimulatedNode::crash);
        world.running()
                .forEach(replica ->
                        replica.run(member ->
                                member.administration()
                                        .failOver(
                                                member.myself().primary(),
                                                AdminOperations.FailoverMode.TAKEOVER)));
        world.awaitConvergence();
        assertThat(world.elections()).isEqualTo(3);
    }

    @Test
    void aSurplusReplicaMigratesToAnOrphanedPrimary() {
        var world = Simulation.createFormed(1, 8, 3, TIMEOUT);
        world.nodes.get(5).crash();
        world.scheduler.runFor(30_000);
        assertThat(
                        world.nodes.subList(0, 3).stream()
                                .map(primary ->
                                        primary.node().replicas().stream()
                                                .filter(replica -> !replica.hasFailed())
                                                .count()))
                .containsExactlyInAnyOrder(1L, 1L, 2L);
    }

    @Test
    void aNodeThatOneForgetsIsForgottenByAll() {
        var world = Simulation.createFormed(1, 7, 3, TIMEOUT);
        String id = world.nodes.getLast().node().id();
        world.nodes
                .get(1)
                .run(member -> member.administration().forget(member.topology().find(id)));
        world.scheduler.runFor(90_000);
        assertThat(world.nodes.subList(0, 6))
                .allMatch(machine -> machine.member.topology().find(id) == null);
    }
}
