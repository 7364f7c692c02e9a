package dev.aerie.redis.cluster.commands;

import static dev.aerie.redis.cluster.commands.ClusterCommands.parseNode;
import static dev.aerie.redis.cluster.commands.ClusterCommands.subcommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.bus.SocketLink;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.core.client.Client;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The read-only subcommands of CLUSTER that report its state: INFO, NODES, LINKS, SHARDS and
 * others.
 */
final class ReportCommands {
    private ReportCommands() {}

    static void declareIn(ClusterCommands commands) {
        commands.add(
                subcommand("myid", 2, "3.0.0", "Returns this node's id.").flags(Flag.LOADING),
                (cluster, _, reply) -> reply.bulk(cluster.protocol().myself().id()));
        commands.add(
                reportSubcommand("myshardid", 2, "7.2.0", "Returns the id of this node's shard."),
                (cluster, _, reply) -> reply.bulk(cluster.protocol().myself().shard()));
        commands.add(
                reportSubcommand(
                        "info", 2, "3.0.0", "Returns the cluster state and bus message counters."),
                ReportCommands::info);
        commands.add(
                reportSubcommand(
                        "nodes",
                        2,
                        "3.0.0",
                        "Returns this node's view of every node, one line each."),
                ReportCommands::nodes);
        commands.add(
                reportSubcommand("links", 2, "7.0.0", "Lists this node's cluster bus links."),
                ReportCommands::links);
        commands.add(
                reportSubcommand(
                        "shards", 2, "7.0.0", "Lists the shards, with their slots and nodes."),
                (cluster, call, reply) -> new SlotMap(cluster, call, reply).writeShards());
        commands.add(
                reportSubcommand(
                                "slots", 2, "3.0.0", "Lists the ranges of slots, with their nodes.")
                        .deprecated("7.0.0", "`CLUSTER SHARDS`"),
                (cluster, call, reply) -> new SlotMap(cluster, call, reply).writeSlots());
        commands.add(
                nodeSubcommand("replicas", "5.0.0", "Lists a primary's replicas."),
                ReportCommands::replicas);
        commands.add(
                nodeSubcommand("slaves", "3.0.0", "Lists a primary's replicas.")
                        .deprecated("5.0.0", "`CLUSTER REPLICAS`"),
                ReportCommands::replicas);
        commands.add(
                nodeSubcommand(
                        "count-failure-reports",
                        "3.0.0",
                        "Returns the number of active failure reports for a node."),
                (cluster, call, reply) ->
                        reply.integer(
                                cluster.protocol()
                                        .countFailureReports(
                                                parseNode(cluster, call, 2, "Unknown node"))));
    }

    private static CommandBuilder reportSubcommand(
            String name, int arity, String since, String summary) {
        return subcommand(name, arity, since, summary)
                .flags(Flag.LOADING)
                .tips("nondeterministic_output");
    }

    private static CommandBuilder nodeSubcommand(String name, String since, String summary) {
        return reportSubcommand(name, 3, since, summary).syntax("node-id").flags(Flag.ADMIN);
    }

    private static void info(Cluster cluster, Call call, Reply reply) {
        reply.verbatim(
                "txt",
                Bytes.of(
                        getInfoFields(cluster).entrySet().stream()
                                .map(field -> field.getKey() + ":" + field.getValue() + "\r\n")
                                .collect(Collectors.joining())));
    }

    static Map<String, Object> getInfoFields(Cluster cluster) {
        ClusterProtocol protocol = cluster.protocol();
        Topology topology = protocol.topology();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("cluster_state", protocol.isUp() ? "ok" : "fail");
        fields.put("cluster_slots_assigned", countSlots(topology, _ -> true));
        fields.put(
                "cluster_slots_ok", countSlots(topology, node -> node.health() == Node.Health.UP));
        fields.put(
                "cluster_slots_pfail",
                countSlots(topology, node -> node.health() == Node.Health.SUSPECTED));
        fields.put("cluster_slots_fail", countSlots(topology, Node::hasFailed));
        fields.put(
                "cluster_known_nodes",
                topology.nodes().size() + protocol.getHandshakeNodes().size());
        fields.put("cluster_size", topology.getVoterCount());
        fields.put("cluster_current_epoch", topology.currentEpoch());
        fields.put("cluster_my_epoch", protocol.myself().primaryOrSelf().configEpoch());
        addMessageStats(fields, "sent", protocol.getBusStats()::getSentCount);
        addMessageStats(fields, "received", protocol.getBusStats()::getReceivedCount);
        fields.put(
                "total_cluster_links_buffer_limit_exceeded", cluster.sockets().getOverflowCount());
        cluster.migrations().addInfoFields(fields);
        return fields;
    }

    private static int countSlots(Topology topology, Predicate<Node> owners) {
        return topology.nodes().stream().filter(owners).mapToInt(node -> node.slots().size()).sum();
    }

    private static void addMessageStats(
            Map<String, Object> fields, String direction, ToLongFunction<MessageType> counts) {
        for (MessageType type : MessageType.values()) {
            if (counts.applyAsLong(type) > 0) {
                fields.put(
                        "cluster_stats_messages_" + type.label() + "_" + direction,
                        counts.applyAsLong(type));
            }
        }
        fields.put(
                "cluster_stats_messages_" + direction,
                Stream.of(MessageType.values()).mapToLong(counts).sum());
    }

    private static void nodes(Cluster cluster, Call call, Reply reply) {
        ClusterProtocol protocol = cluster.protocol();
        boolean tls = cluster.usesTls(Client.of(call));
        reply.verbatim(
                "txt",
                Bytes.of(
                        Stream.concat(
                                        protocol.topology().nodes().stream(),
                                        protocol.getHandshakeNodes().stream())
                                .map(node ->
                                        protocol.createFormatter().formatForClient(node, tls)
                                                + "\n")
                                .collect(Collectors.joining())));
    }

    private static void replicas(Cluster cluster, Call call, Reply reply) {
        Node primary = parseNode(cluster, call, 2, "Unknown node");
        if (primary.isReplica()) {
            throw Errors.of("The specified node is not a master");
        }
        reply.array(primary.replicas().size());
        for (Node replica : primary.replicas()) {
            reply.bulk(
                    cluster.protocol()
                            .createFormatter()
                            .formatForClient(replica, cluster.usesTls(Client.of(call))));
        }
    }

    private static void links(Cluster cluster, Call call, Reply reply) {
        int count = 0;
        reply.begin();
        for (Node peer : cluster.protocol().topology().others()) {
            for (Link link : Arrays.asList(peer.linkState().outbound, peer.linkState().inbound)) {
                if (link instanceof SocketLink socket) {
                    Map<String, Object> fields = new LinkedHashMap<>();
                    fields.put("direction", link == peer.linkState().outbound ? "to" : "from");
                    fields.put("node", peer.id());
                    fields.put(
                            "create-time", cluster.protocol().clock().toUnixMillis(link.openedAt));
                    fields.put("events", socket.unsentBytes() > 0 ? "rw" : "r");
                    fields.put("send-buffer-allocated", socket.unsentBytes());
                    fields.put("send-buffer-used", socket.unsentBytes());
                    writeMap(fields, reply);
                    count++;
                }
            }
        }
        reply.endArray(count);
    }

    static void writeMap(Map<String, ?> fields, Reply reply) {
        reply.map(fields.size());
        fields.forEach((name, value) -> {
            reply.bulk(name);
            if (value instanceof Double fraction) {
                reply.number(fraction);
            } else if (value instanceof Number number) {
                reply.integer(number.longValue());
            } else {
                reply.bulk(value.toString());
            }
        });
    }
}
