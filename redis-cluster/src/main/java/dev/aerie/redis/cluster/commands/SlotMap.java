package dev.aerie.redis.cluster.commands;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.node.EndpointType;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.client.Client;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes the slot-to-node maps of CLUSTER SLOTS and CLUSTER SHARDS. */
final class SlotMap {
    /** A total order, so that every node gives the same reply. */
    private static final Comparator<Node> PRIMARIES_FIRST =
            Comparator.comparing(Node::isReplica)
                    .thenComparing(Node::hasFailed)
                    .thenComparing(Node::id);

    private final Cluster cluster;
    private final Reply reply;
    private final boolean tls;

    SlotMap(Cluster cluster, Call call, Reply reply) {
        this.cluster = cluster;
        this.reply = reply;
        tls = cluster.usesTls(Client.of(call));
    }

    void writeSlots() {
        SortedMap<Slots.Range, Node> owners =
                new TreeMap<>(Comparator.comparingInt(Slots.Range::first));
        cluster.protocol()
                .topology()
                .nodes()
                .forEach(node -> node.slots().ranges().forEach(range -> owners.put(range, node)));
        reply.array(owners.size());
        owners.forEach((range, owner) -> {
            List<Node> replicas =
                    owner.replicas().stream()
                            .filter(replica -> getHealth(replica).equals("online"))
                            .sorted(PRIMARIES_FIRST)
                            .toList();
            reply.array(3L + replicas.size());
            writeRange(range);
            writeSlotsNode(owner);
            replicas.forEach(this::writeSlotsNode);
        });
    }

    private void writeSlotsNode(Node node) {
        EndpointType type = cluster.endpointType();
        reply.array(4);
        if (type == EndpointType.UNKNOWN_ENDPOINT) {
            reply.nullValue();
        } else {
            reply.bulk(type.getHost(node));
        }
        reply.integer(node.address().clientPort(tls));
        reply.bulk(node.id());
        Map<String, String> otherNames = new LinkedHashMap<>();
        if (type != EndpointType.IP) {
            otherNames.put("ip", node.address().ip());
        }
        if (type != EndpointType.HOSTNAME && !node.hostname().isEmpty()) {
            otherNames.put("hostname", node.hostname());
        }
        ReportCommands.writeMap(otherNames, reply);
    }

    void writeShards() {
        Map<String, List<Node>> shards =
                cluster.protocol().topology().nodes().stream()
                        .sorted(PRIMARIES_FIRST)
                        .collect(
                                Collectors.groupingBy(
                                        Node::shard, TreeMap::new, Collectors.toList()));
        reply.array(shards.size());
        for (List<Node> shard : shards.values()) {
            List<Slots.Range> ranges =
                    shard.stream().flatMap(node -> node.slots().ranges().stream()).toList();
            reply.map(2);
            reply.bulk("slots");
            reply.array(2L * ranges.size());
            ranges.forEach(this::writeRange);
            reply.bulk("nodes");
            reply.array(shard.size());
            shard.forEach(this::writeShardsNode);
        }
    }

    private void writeShardsNode(Node node) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", node.id());
        if (node.address().port() != 0) {
            fields.put("port", node.address().port());
        }
        if (node.address().tlsPort() != 0) {
            fields.put("tls-port", node.address().tlsPort());
        }
        fields.put("ip", node.address().ip());
        fields.put("endpoint", cluster.endpointType().getHost(node));
        if (!node.hostname().isEmpty()) {
            fields.put("hostname", node.hostname());
        }
        fields.put("role", node.isReplica() ? "replica" : "master");
        fields.put("replication-offset", getOffset(node));
        fields.put("health", getHealth(node));
        ReportCommands.writeMap(fields, reply);
    }

    private void writeRange(Slots.Range range) {
        reply.integer(range.first());
        reply.integer(range.last());
    }

    private long getOffset(Node node) {
        return node == cluster.protocol().myself()
                ? cluster.getReplicationOffset()
                : node.linkState().offset;
    }

    /** A replica at offset 0 has no data yet, so clients must not read from it. */
    private String getHealth(Node node) {
        if (node.hasFailed()) {
            return "fail";
        }
        return node.isReplica() && getOffset(node) == 0 ? "loading" : "online";
    }
}
