package dev.aerie.redis.cli;

import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Adds nodes to a cluster and evens out its slots by atomic migration, and reports the progress.
 */
final class ClusterBalancer {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(1);
    private static final Duration AGREEMENT_TIMEOUT = Duration.ofSeconds(60);
    private static final int MAX_RETRIES = 30;

    private final ClusterClient client;
    private final Options options;
    private final PrintStream out;

    ClusterBalancer(ClusterClient client, Options options, PrintStream out) {
        this.client = client;
        this.options = options;
        this.out = out;
    }

    /**
     * Joins the empty node at {@code host} and {@code port} to the cluster, as a primary without
     * slots.
     */
    void addNode(String host, int port) throws IOException {
        List<ClusterMember> members = listMembers();
        List<ClusterMember> ownView = client.listMembers(host, port);
        ClusterMember added = findMyself(ownView);
        if (members.stream().noneMatch(member -> member.id().equals(added.id()))) {
            if (ownView.size() > 1
                    || !added.slots().isEmpty()
                    || !client.call(added, List.of("DBSIZE")).getText().equals("0")) {
                throw new IOException(
                        added + " is not empty: it has keys or slots, or knows other nodes");
            }
            ClusterMember seed = findMyself(members);
            client.call(
                    added,
                    List.of(
                            "CLUSTER",
                            "MEET",
                            InetAddress.getByName(seed.host()).getHostAddress(),
                            Integer.toString(seed.port()),
                            Integer.toString(seed.busPort())));
        }
        awaitAgreement(added.id());
        out.println("Added " + added + ".");
    }

    /** Moves slots until all primaries have the same number. */
    void rebalance() throws IOException {
        List<ClusterMember> primaries = awaitAgreement(findMyself(listMembers()).id());
        List<SlotMove> moves = SlotMove.planRebalancing(primaries);
        for (int i = 0; i < moves.size(); i++) {
            SlotMove move = moves.get(i);
            out.printf(
                    "[%d/%d] Moving %d slots from %s to %s%n",
                    i + 1, moves.size(), move.slots().size(), move.source(), move.target());
            runMove(move);
            awaitAgreement(move.target().id());
        }
        out.println("The slots are balanced across " + primaries.size() + " primaries.");
    }

    private void runMove(SlotMove move) throws IOException {
        String taskId = client.call(move.target(), move.toImportCommand()).getText();
        long startNanos = System.nanoTime();
        long reportNanos = startNanos;
        while (true) {
            List<ServerReply> tasks =
                    client.call(
                                    move.target(),
                                    List.of("CLUSTER", "MIGRATION", "STATUS", "ID", taskId))
                            .items();
            if (tasks.isEmpty()) {
                throw new IOException(
                        move.target()
                                + " no longer has the task "
                                + taskId
                                + ". It may have restarted");
            }
            Map<String, ServerReply> fields = tasks.getFirst().toMap();
            UnaryOperator<String> status =
                    name -> fields.getOrDefault(name, ServerReply.NULL).getText();
            if (status.apply("state").equals("completed")) {
                out.printf(
                        Locale.ROOT,
                        "  moved %s keys in %.1f s%n",
                        status.apply("snapshot_total_keys"),
                        (System.nanoTime() - startNanos) / 1e9);
                return;
            }
            if (status.apply("state").equals("canceled")
                    || status.apply("retries").equals(Integer.toString(MAX_RETRIES))) {
                client.call(move.target(), List.of("CLUSTER", "MIGRATION", "CANCEL", "ID", taskId));
                throw new IOException(
                        "The slots stay on " + move.source() + ": " + status.apply("last_error"));
            }
            if (System.nanoTime() - reportNanos >= PROGRESS_INTERVAL.toNanos()) {
                reportNanos = System.nanoTime();
                out.println("  " + describeProgress(status));
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    private static String describeProgress(UnaryOperator<String> status) {
        if (status.apply("state").equals("failed")) {
            return "retrying after: " + status.apply("last_error");
        }
        return status.apply("phase").equals("snapshot")
                ? status.apply("snapshot_processed_keys")
                        + " of "
                        + status.apply("snapshot_total_keys")
                        + " keys"
                : "catching up, " + status.apply("incremental_lag_bytes") + " bytes of writes left";
    }

    /** Waits until all primaries know {@code nodeId} and agree on the slots, and returns them. */
    private List<ClusterMember> awaitAgreement(String nodeId) throws IOException {
        long startNanos = System.nanoTime();
        while (true) {
            List<ClusterMember> members = listMembers();
            List<ClusterMember> primaries =
                    members.stream()
                            .filter(ClusterMember::isPrimary)
                            .filter(node -> node.isReachable() || !node.slots().isEmpty())
                            .toList();
            boolean agree = members.stream().anyMatch(member -> member.id().equals(nodeId));
            for (ClusterMember primary : primaries) {
                if (!primary.isReachable()) {
                    throw new IOException("The primary " + primary + " is unreachable");
                }
                agree =
                        agree
                                && getSlotsById(client.listMembers(primary.host(), primary.port()))
                                        .entrySet()
                                        .containsAll(getSlotsById(primaries).entrySet());
            }
            if (agree) {
                return primaries;
            }
            if (System.nanoTime() - startNanos > AGREEMENT_TIMEOUT.toNanos()) {
                throw new IOException(
                        "The nodes did not agree on their members and slots within "
                                + AGREEMENT_TIMEOUT.toSeconds()
                                + " s");
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    private List<ClusterMember> listMembers() throws IOException {
        return client.listMembers(options.host, options.port);
    }

    private static Map<String, List<Integer>> getSlotsById(List<ClusterMember> members) {
        return members.stream()
                .collect(
                        Collectors.toMap(
                                ClusterMember::id, ClusterMember::slots, (first, _) -> first));
    }

    private static ClusterMember findMyself(List<ClusterMember> members) throws IOException {
        return members.stream()
                .filter(member -> member.flags().contains("myself"))
                .findAny()
                .orElseThrow(
                        () -> new IOException("CLUSTER NODES has no line with the flag myself"));
    }
}
