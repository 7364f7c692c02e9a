package dev.aerie.redis.cluster.simulation;

import dev.aerie.redis.cluster.protocol.AdminOperations;
import java.util.List;
import java.util.stream.Stream;

/** Injects random faults into a simulated cluster, without waiting for recovery between them. */
final class RandomFaultInjector {
    private final Simulation simulation;

    private RandomFaultInjector(Simulation simulation) {
        this.simulation = simulation;
    }

    /** Ends with everything repaired, and returns how long the nodes then took to agree. */
    static long injectFaults(Simulation simulation, int faults) {
        var chaos = new RandomFaultInjector(simulation);
        for (int i = 0; i < faults; i++) {
            chaos.injectFault();
            simulation.scheduler.runFor(simulation.random.nextLong(2 * simulation.timeoutMillis));
        }
        simulation.maxDelayMillis = 2;
        simulation.healPartitions();
        for (SimulatedNode machine : simulation.nodes) {
            machine.failsAtNextSave = false;
            machine.restart();
        }
        return simulation.awaitConvergence();
    }

    private void injectFault() {
        switch (simulation.random.nextInt(10)) {
            case 0, 1 -> partition();
            case 2 -> simulation.healPartitions();
            case 3, 4 -> pickNodes().forEach(SimulatedNode::crash);
            case 5 -> simulation.nodes.forEach(SimulatedNode::restart);
            case 6 ->
                    simulation.maxDelayMillis =
                            simulation.random.nextBoolean() ? 2 : simulation.timeoutMillis / 2;
            case 7 -> pickNodes().forEach(machine -> machine.failsAtNextSave = true);
            case 8 -> pickNodes().forEach(this::failOver);
            default -> moveSlot();
        }
    }

    private List<SimulatedNode> pickNodes() {
        return Stream.generate(simulation::pickNode)
                .limit(simulation.random.nextLong(1, 3 + simulation.nodes.size() / 20))
                .toList();
    }

    private void partition() {
        simulation.healPartitions();
        if (simulation.random.nextInt(4) == 0) {
            simulation.nodes.forEach(machine -> machine.partitionId = simulation.random.nextInt(2));
        } else {
            pickNodes().forEach(machine -> machine.partitionId = simulation.random.nextInt(1, 3));
        }
    }

    private void failOver(SimulatedNode machine) {
        if (machine.isRunning() && machine.node().primary() != null) {
            var manner =
                    simulation.random.nextBoolean()
                            ? AdminOperations.FailoverMode.COORDINATED
                            : AdminOperations.FailoverMode.FORCE;
            machine.run(
                    member -> member.administration().failOver(member.myself().primary(), manner));
        }
    }

    /** As redis-cli does it: only in a cluster that agrees, and on the target first. */
    private void moveSlot() {
        SimulatedNode source = simulation.pickNode();
        SimulatedNode target = simulation.pickNode();
        if (source != target
                && source.isRunning()
                && target.isRunning()
                && source.partitionId == target.partitionId
                && source.node().slots().size() > 1
                && target.node().isVoter()
                && simulation.hasConverged()) {
            int slot = source.node().slots().ranges().getFirst().first();
            String sourceId = source.node().id();
            String targetId = target.node().id();
            target.run(member -> {
                member.topology().startImporting(slot, member.topology().find(sourceId));
                member.administration().setSlotOwner(slot, member.myself());
            });
            if (target.isRunning()) {
                source.run(member ->
                        member.administration()
                                .setSlotOwner(slot, member.topology().find(targetId)));
            }
        }
    }
}
