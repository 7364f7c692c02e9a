package dev.aerie.redis.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cluster commands for the Aerie or Redis node at a port. */
public final class ClusterNodes {
    private ClusterNodes() {}

    public static Frame call(int port, String line, Object... arguments) {
        try (var client = new Client(port)) {
            return client.call(line, arguments);
        }
    }

    public static void run(int port, String line) {
        assertThat(call(port, line).text()).as(line).isEqualTo("OK");
    }

    public static String getNodeId(int port) {
        return call(port, "CLUSTER MYID").text();
    }

    public static boolean isPrimary(int port) {
        return call(port, "ROLE").item(0).text().equals("master");
    }

    public static boolean isUp(int port) {
        return call(port, "CLUSTER INFO").text().contains("cluster_state:ok");
    }

    public static boolean isInSync(int port) {
        return call(port, "INFO replication").text().contains("master_link_status:up");
    }

    /** The node's line about another, or nothing. */
    public static String getNodeLine(int port, String id) {
        return call(port, "CLUSTER NODES")
                .text()
                .lines()
                .filter(line -> line.startsWith(id))
                .findAny()
                .orElse("");
    }

    public static String getBusPort(int port) {
        return getNodeLine(port, getNodeId(port)).replaceFirst("[^@]*@(\\d+).*", "$1");
    }

    public static int getSlot(int port, String key) {
        return (int) call(port, "CLUSTER KEYSLOT " + key).asLong();
    }

    /**
     * Joins new nodes, of which the first gets all slots, and waits until each knows all others.
     */
    public static void join(List<Integer> ports) {
        run(ports.getFirst(), "CLUSTER ADDSLOTSRANGE 0 16383");
        for (int i = 0; i < ports.size(); i++) {
            run(ports.get(i), "CLUSTER SET-CONFIG-EPOCH " + (i + 1));
            for (int other : ports.subList(0, i)) {
                run(ports.get(i), "CLUSTER MEET 127.0.0.1 " + other + " " + getBusPort(other));
            }
        }
        Polling.waitUntil(
                "the nodes have met and share their secret",
                () ->
                        ports.stream()
                                        .allMatch(port ->
                                                isUp(port)
                                                        && call(port, "CLUSTER SHARDS")
                                                                        .items()
                                                                        .size()
                                                                == ports.size()
                                                        && !call(port, "CLUSTER NODES")
                                                                .text()
                                                                .contains("handshake"))
                                && ports.stream()
                                                .map(port ->
                                                        call(port, "DEBUG INTERNAL_SECRET")
                                                                .asLong())
                                                .distinct()
                                                .count()
                                        == 1);
    }

    /** Makes one node a replica of another, and waits until both know that it is in sync. */
    public static void replicate(int replica, int primary) {
        String id = getNodeId(replica);
        run(replica, "CLUSTER REPLICATE " + getNodeId(primary));
        Polling.waitUntil(
                "the replica is in sync",
                () -> isInSync(replica) && getNodeLine(primary, id).contains("slave"));
    }

    /** Starts an atomic migration of {@code ranges} to {@code target}, and returns its task id. */
    public static String startImport(int target, String ranges) {
        Frame reply = call(target, "CLUSTER MIGRATION IMPORT " + ranges);
        assertThat(reply.isError()).as(reply.text()).isFalse();
        return reply.text();
    }

    /**
     * Returns a text field of a migration task's status, or an empty string if there is no such
     * task.
     */
    public static String getTaskField(int port, String taskId, String field) {
        List<Frame> tasks = call(port, "CLUSTER MIGRATION STATUS ID " + taskId).items();
        return tasks.isEmpty() ? "" : tasks.getFirst().field(field).text();
    }

    public static void awaitTaskState(int port, String taskId, String state) {
        try {
            Polling.waitUntil(
                    "the task is " + state,
                    () -> getTaskField(port, taskId, "state").equals(state));
        } catch (AssertionError e) {
            throw new AssertionError(
                    e.getMessage() + ": " + call(port, "CLUSTER MIGRATION STATUS ALL"), e);
        }
    }

    /** Moves {@code ranges} atomically, and waits until both nodes have completed their tasks. */
    public static void moveSlots(String ranges, int source, int target) {
        String taskId = startImport(target, ranges);
        awaitTaskState(target, taskId, "completed");
        awaitTaskState(source, taskId, "completed");
    }

    /** Returns the number of keys that INFO reports, which includes those of hidden slots. */
    public static long countStoredKeys(int port) {
        Matcher count = Pattern.compile("keys=(\\d+)").matcher(call(port, "INFO keyspace").text());
        return count.find() ? Long.parseLong(count.group(1)) : 0;
    }

    public static void beginSlotMigration(int slot, int source, int target) {
        run(target, "CLUSTER SETSLOT " + slot + " IMPORTING " + getNodeId(source));
        run(source, "CLUSTER SETSLOT " + slot + " MIGRATING " + getNodeId(target));
    }

    public static void finishSlotMigration(int slot, int source, int target) {
        for (String key : call(source, "CLUSTER GETKEYSINSLOT " + slot + " 1000").texts()) {
            run(source, "MIGRATE 127.0.0.1 " + target + " " + key + " 0 5000");
        }
        run(target, "CLUSTER SETSLOT " + slot + " NODE " + getNodeId(target));
        run(source, "CLUSTER SETSLOT " + slot + " NODE " + getNodeId(target));
    }
}
