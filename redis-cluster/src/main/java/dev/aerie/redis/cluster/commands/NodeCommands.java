package dev.aerie.redis.cluster.commands;

import static dev.aerie.redis.cluster.commands.ClusterCommands.adminSubcommand;
import static dev.aerie.redis.cluster.commands.ClusterCommands.parseNode;
import static dev.aerie.redis.cluster.commands.ClusterCommands.subcommand;
import static dev.aerie.redis.cluster.wire.Address.MAX_PORT;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.protocol.AdminOperations;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.MessageDecoder;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.net.Endpoints;
import java.io.IOException;
import java.net.InetAddress;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The subcommands of CLUSTER that change its members, their roles and their epochs. */
final class NodeCommands {

    private NodeCommands() {}

    static void declareIn(ClusterCommands commands) {
        commands.addAdminCommand(
                adminSubcommand(
                                "meet",
                                -4,
                                "3.0.0",
                                "Starts a handshake with a node, to join its cluster.")
                        .syntax("ip port:integer [cluster-bus-port:integer]"),
                NodeCommands::meet);
        commands.addAdminCommand(
                adminSubcommand("forget", 3, "3.0.0", "Removes a node from the cluster.")
                        .syntax("node-id"),
                NodeCommands::forget);
        commands.addAdminCommand(
                adminSubcommand("replicate", 3, "3.0.0", "Makes this node a replica of another.")
                        .syntax("node-id"),
                NodeCommands::replicate);
        commands.addAdminCommand(
                adminSubcommand(
                                "failover",
                                -2,
                                "3.0.0",
                                "Starts a manual failover from this replica.")
                        .syntax("[FORCE|TAKEOVER]"),
                NodeCommands::failOver);
        commands.addAdminCommand(
                subcommand(
                                "reset",
                                -2,
                                "3.0.0",
                                "Resets this node, removing all other nodes and its slots.")
                        .syntax("[HARD|SOFT]")
                        .flags(Flag.NOSCRIPT),
                NodeCommands::reset);
        commands.addAdminCommand(
                adminSubcommand(
                                "set-config-epoch",
                                3,
                                "3.0.0",
                                "Sets the config epoch of a new node.")
                        .syntax("config-epoch:integer"),
                NodeCommands::setEpoch);
        commands.addAdminCommand(
                adminSubcommand(
                                "bumpepoch",
                                2,
                                "3.0.0",
                                "Makes this node's config epoch the highest, without a vote.")
                        .tips("nondeterministic_output"),
                (cluster, _, reply) -> {
                    boolean bumped = cluster.protocol().administration().bumpEpoch();
                    reply.status(
                            (bumped ? "BUMPED " : "STILL ")
                                    + cluster.protocol().myself().configEpoch());
                });
        commands.addAdminCommand(
                adminSubcommand("saveconfig", 2, "3.0.0", "Saves the cluster config file."),
                NodeCommands::save);
    }

    private static void meet(Cluster cluster, Call call, Reply reply) {
        if (call.count() > 5) {
            throw Errors.subcommandSyntax(call);
        }
        long port = call.asLong(3, "Invalid base port specified: " + call.arg(3).toLatin1());
        long busPort =
                call.count() == 5
                        ? call.asLong(4, "Invalid bus port specified: " + call.arg(4).toLatin1())
                        : port + Address.BUS_PORT_OFFSET;
        String ip = canonicalizeIp(call.arg(2).toLatin1());
        if (ip == null || Math.min(port, busPort) < 1 || Math.max(port, busPort) > MAX_PORT) {
            throw Errors.of(
                    "Invalid node address specified: "
                            + call.arg(2).toLatin1()
                            + ":"
                            + call.arg(3).toLatin1());
        }
        cluster.protocol()
                .administration()
                .meet(new Address(ip, (int) port, (int) port, (int) busPort));
        reply.ok();
    }

    private static @Nullable String canonicalizeIp(String text) {
        try {
            // InetAddress would also accept an IPv4 literal of fewer than four parts.
            return text.matches("(\\d+\\.){3}\\d+|[\\p{XDigit}.]*:[\\p{XDigit}.:]*")
                    ? Endpoints.formatIp(InetAddress.ofLiteral(text))
                    : null;
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    private static void forget(Cluster cluster, Call call, Reply reply) {
        ClusterProtocol protocol = cluster.protocol();
        // A ban may already have arrived by gossip.
        if (!protocol.administration().isForgotten(call.arg(2).toLatin1())) {
            Node node = parseNode(cluster, call, 2, "Unknown node");
            if (node == protocol.myself()) {
                throw Errors.of("I tried hard but I can't forget myself...");
            }
            if (node == protocol.myself().primary()) {
                throw Errors.of("Can't forget my master!");
            }
            protocol.administration().forget(node);
        }
        reply.ok();
    }

    private static void replicate(Cluster cluster, Call call, Reply reply) {
        Node primary = parseNode(cluster, call, 2, "Unknown node");
        Node myself = cluster.protocol().myself();
        if (primary == myself) {
            throw Errors.of("Can't replicate myself");
        }
        if (primary.isReplica()) {
            throw Errors.of("I can only replicate a master, not a replica.");
        }
        if (!myself.isReplica() && (myself.isVoter() || !cluster.keys().isEmpty())) {
            throw Errors.of("To set a master the node must be empty and without assigned slots.");
        }
        cluster.protocol().administration().replicate(primary);
        reply.ok();
    }

    private static void failOver(Cluster cluster, Call call, Reply reply) {
        AdminOperations.FailoverMode mode =
                switch (parseOption(call, "FORCE", "TAKEOVER")) {
                    case "FORCE" -> AdminOperations.FailoverMode.FORCE;
                    case "TAKEOVER" -> AdminOperations.FailoverMode.TAKEOVER;
                    default -> AdminOperations.FailoverMode.COORDINATED;
                };
        Node myself = cluster.protocol().myself();
        Node primary = myself.primary();
        if (primary == null) {
            throw Errors.of(
                    myself.isReplica()
                            ? "I'm a replica but my master is unknown to me"
                            : "You should send CLUSTER FAILOVER to a replica");
        }
        if (mode == AdminOperations.FailoverMode.COORDINATED
                && (primary.hasFailed() || primary.linkState().outbound == null)) {
            throw Errors.of("Master is down or failed, please use CLUSTER FAILOVER FORCE");
        }
        cluster.checkNotDiverged();
        cluster.protocol().administration().failOver(primary, mode);
        reply.ok();
    }

    private static void reset(Cluster cluster, Call call, Reply reply) {
        boolean hard = parseOption(call, "HARD", "SOFT").equals("HARD");
        boolean wasReplica = cluster.protocol().myself().isReplica();
        if (!wasReplica && !cluster.keys().isEmpty()) {
            throw Errors.of("CLUSTER RESET can't be called with master nodes containing keys");
        }
        cluster.protocol().administration().reset(hard);
        cluster.protocol().commitChanges();
        if (wasReplica) {
            cluster.keys().flush();
        }
        reply.ok();
    }

    /** Returns the subcommand's optional keyword, or an empty string. */
    private static String parseOption(Call call, String... keywords) {
        if (call.count() > 3) {
            throw Errors.subcommandSyntax(call);
        }
        return call.count() == 2
                ? ""
                : Stream.of(keywords)
                        .filter(keyword -> call.is(2, keyword))
                        .findAny()
                        .orElseThrow(Errors::syntax);
    }

    private static void setEpoch(Cluster cluster, Call call, Reply reply) {
        Topology topology = cluster.protocol().topology();
        long epoch = call.asLong(2);
        if (epoch < 0 || epoch > MessageDecoder.MAX_EPOCH / 2) {
            throw Errors.of("Invalid config epoch specified: " + epoch);
        }
        if (!topology.others().isEmpty() || !cluster.protocol().getHandshakeNodes().isEmpty()) {
            throw Errors.of(
                    "The user can assign a config epoch only when the node does not know any other node.");
        }
        if (topology.myself().configEpoch() != 0) {
            throw Errors.of("Node config epoch is already non-zero");
        }
        topology.raiseConfigEpoch(topology.myself(), epoch);
        reply.ok();
    }

    private static void save(Cluster cluster, Call call, Reply reply) {
        try {
            cluster.saveNow();
        } catch (IOException e) {
            throw Errors.of("error saving the cluster node config: " + Disk.describeFailure(e));
        }
        reply.ok();
    }
}
