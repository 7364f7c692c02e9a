package dev.aerie.redis.cluster.simulation;

import java.util.Locale;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Prints the manual's table of bus traffic and failover time. It runs only when it is named. */
class SimulationReport {
    private static final long TIMEOUT_MILLIS = 15_000;
    private static final int IDLE_SECONDS = 30;
    private static final int FAILOVERS = 3;
    private static final int FAULTS = 12;

    @Test
    void print() {
        IO.println(
                "| Nodes | Messages/s a node | kB/s a node | MB/s in all | Failover after a crash, s | After a partition, s | Elections under faults | Agreement after healing, s |");
        IO.println("|--:|--:|--:|--:|--:|--:|--:|--:|");
        for (String nodes : System.getProperty("aerie.nodes", "6,20,50,100,200").split(",", -1)) {
            IO.println(measure(Integer.parseInt(nodes)));
        }
    }

    private static String measure(int nodes) {
        var world = Simulation.createFormed(nodes, nodes, nodes / 2, TIMEOUT_MILLIS);
        world.scheduler.runFor(TIMEOUT_MILLIS);
        world.messages = 0;
        world.bytes = 0;
        world.scheduler.runFor(1_000L * IDLE_SECONDS);
        double messages = (double) world.messages / IDLE_SECONDS;
        double bytes = (double) world.bytes / IDLE_SECONDS;
        double afterCrash = failoverSeconds(world, SimulatedNode::crash);
        double afterPartition = failoverSeconds(world, machine -> machine.partitionId = 1);
        int before = world.elections();
        long healingMillis = RandomFaultInjector.injectFaults(world, FAULTS);
        return String.format(
                Locale.ROOT,
                "| %d | %.1f | %.0f | %.2f | %.1f | %.1f | %d | %.1f |",
                nodes,
                messages / nodes,
                bytes / nodes / 1e3,
                bytes / 1e6,
                afterCrash,
                afterPartition,
                world.elections() - before,
                healingMillis / 1e3);
    }

    /** The mean time from the loss of a primary until every other node knows its successor. */
    private static double failoverSeconds(Simulation world, Consumer<SimulatedNode> fault) {
        long total = 0;
        for (SimulatedNode primary :
                world.nodes.stream()
                        .filter(machine -> machine.node().isVoter())
                        .limit(FAILOVERS)
                        .toList()) {
            String id = primary.node().id();
            fault.accept(primary);
            total +=
                    world.await(
                            "it is replaced",
                            () ->
                                    world.running().stream()
                                            .allMatch(machine ->
                                                    machine == primary
                                                            || !machine.member
                                                                    .topology()
                                                                    .find(id)
                                                                    .isVoter()));
            world.healPartitions();
            primary.restart();
            world.scheduler.runFor(3_000);
        }
        return total / 1e3 / FAILOVERS;
    }
}
