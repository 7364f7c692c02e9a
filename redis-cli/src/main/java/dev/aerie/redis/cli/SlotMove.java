package dev.aerie.redis.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** One migration of a rebalancing. {@code slots} are ascending. */
record SlotMove(ClusterMember source, ClusterMember target, List<Integer> slots) {
    /** Returns the moves after which the slot counts of {@code primaries} differ by at most one. */
    static List<SlotMove> planRebalancing(List<ClusterMember> primaries) {
        List<ClusterMember> nodes =
                primaries.stream()
                        .sorted(
                                Comparator.comparingInt(
                                                (ClusterMember node) -> -node.slots().size())
                                        .thenComparing(ClusterMember::id))
                        .toList();
        int total = nodes.stream().mapToInt(node -> node.slots().size()).sum();
        int[] counts = nodes.stream().mapToInt(node -> node.slots().size()).toArray();
        IntUnaryOperator surplus =
                index ->
                        counts[index]
                                - total / nodes.size()
                                - (index < total % nodes.size() ? 1 : 0);
        List<SlotMove> moves = new ArrayList<>();
        for (int target = 0; target < nodes.size(); target++) {
            for (int source = 0; source < nodes.size(); source++) {
                int count = Math.min(surplus.applyAsInt(source), -surplus.applyAsInt(target));
                if (count > 0) {
                    moves.add(
                            new SlotMove(
                                    nodes.get(source),
                                    nodes.get(target),
                                    nodes.get(source)
                                            .slots()
                                            .subList(counts[source] - count, counts[source])));
                    counts[source] -= count;
                    counts[target] += count;
                }
            }
        }
        return moves;
    }

    /** Returns the command with which the target starts this migration. */
    List<String> toImportCommand() {
        List<String> command = new ArrayList<>(List.of("CLUSTER", "MIGRATION", "IMPORT"));
        for (int i = 0; i < slots.size(); i++) {
            int slot = slots.get(i);
            if (i == 0 || slots.get(i - 1) != slot - 1) {
                command.add(Integer.toString(slot));
            }
            if (i == slots.size() - 1 || slots.get(i + 1) != slot + 1) {
                command.add(Integer.toString(slot));
            }
        }
        return command;
    }
}
