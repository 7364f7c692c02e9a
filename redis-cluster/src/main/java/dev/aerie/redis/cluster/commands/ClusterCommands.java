package dev.aerie.redis.cluster.commands;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.bus.SocketLink;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.node.SlotStatistics;
import dev.aerie.redis.cluster.state.Link;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.info.MetricRegistry;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.store.key.HashSlots;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Declares CLUSTER, ASKING, READONLY and READWRITE. Without cluster mode, each replies with an
 * error.
 */
public final class ClusterCommands {
    /** A command handler that requires cluster mode. */
    @FunctionalInterface
    interface NodeHandler {
        void handle(Cluster cluster, Call call, Reply reply);
    }

    private final CommandTable table;
    private final @Nullable Cluster cluster;
    private final ReplayState replay;

    public ClusterCommands(CommandTable table, @Nullable Cluster cluster, ReplayState replay) {
        this.table = table;
        this.replay = replay;
        this.cluster = cluster;
    }

    public void register(
            DebugSubcommands debug, ClientRegistry clients, @Nullable SlotStatistics statistics) {
        table.add(
                Command.named("cluster")
                        .since("3.0.0")
                        .group("cluster")
                        .summary("Inspects and manages this node's cluster.")
                        .container());
        ReportCommands.declareIn(this);
        SlotCommands.declareIn(this);
        NodeCommands.declareIn(this);
        SlotStatsCommand.declareIn(this, statistics);
        MigrationCommands.declareIn(this);
        new SyncSlotsCommand(clients).declareIn(this);
        MigrationCommands.declareDebugging(debug, this::requireCluster);
        declareClientModes(clients);
        declareDebugging(debug);
    }

    /** Adds the fields of CLUSTER INFO, with {@code cluster_state} as 1 or 0. */
    public static void addMetrics(Cluster cluster, MetricRegistry.Sink sink) {
        cluster.refresh();
        ReportCommands.getInfoFields(cluster)
                .forEach((name, value) ->
                        sink.addGauge(
                                name.replace('-', '_'),
                                value instanceof Number number
                                        ? number.doubleValue()
                                        : value.equals("ok") ? 1 : 0));
    }

    static CommandBuilder subcommand(String name, int arity, String since, String summary) {
        return Command.named("cluster|" + name)
                .arity(arity)
                .since(since)
                .group("cluster")
                .summary(summary)
                .flags(Flag.STALE);
    }

    void add(CommandBuilder declaration, NodeHandler handler) {
        table.add(declaration.handler(bindHandler(handler)));
    }

    void add(CommandBuilder declaration, NodeHandler handler, Handler replayHandler) {
        table.add(declaration.handler(bindHandlers(handler, replayHandler)));
    }

    void add(
            CommandBuilder declaration,
            NodeHandler handler,
            Handler replayHandler,
            InternalFlag flag) {
        table.add(declaration.handler(bindHandlers(handler, replayHandler)), flag);
    }

    /**
     * A standalone server runs {@code replayHandler} when it replays a node's log or replication
     * stream.
     */
    private Handler bindHandlers(NodeHandler handler, Handler replayHandler) {
        Handler nodeHandler = bindHandler(handler);
        return (call, db, reply) ->
                (cluster == null && replay.isActive() ? replayHandler : nodeHandler)
                        .handle(call, db, reply);
    }

    private Handler bindHandler(NodeHandler handler) {
        return (call, _, reply) -> {
            requireCluster().refresh();
            handler.handle(requireCluster(), call, reply);
        };
    }

    /** Adds a command that changes the cluster state. It replies after nodes.conf is saved. */
    void addAdminCommand(CommandBuilder declaration, NodeHandler handler) {
        table.add(
                declaration
                        .flags(Flag.ADMIN)
                        .handler((call, _, reply) ->
                                requireCluster()
                                        .applyAdminChange(() ->
                                                handler.handle(requireCluster(), call, reply))));
    }

    static CommandBuilder adminSubcommand(String name, int arity, String since, String summary) {
        return subcommand(name, arity, since, summary).flags(Flag.NO_ASYNC_LOADING);
    }

    static Node parseNode(Cluster cluster, Call call, int index, String errorPrefix) {
        String id = call.arg(index).toLatin1();
        Node node = cluster.protocol().topology().find(id);
        if (node == null) {
            throw Errors.of(errorPrefix + " " + id);
        }
        return node;
    }

    private Cluster requireCluster() {
        if (cluster == null) {
            throw Errors.of("This instance has cluster support disabled");
        }
        return cluster;
    }

    private void declareClientModes(ClientRegistry clients) {
        table.add(
                declareMode(
                        Command.named("asking")
                                .summary(
                                        "Lets the next command use a slot that this node is importing."),
                        Client.Mode.ASKING,
                        true),
                InternalFlag.ENABLES_ASKING);
        table.add(
                declareMode(
                        Command.named("readonly")
                                .summary("Lets this connection read from a cluster's replica.")
                                .flags(Flag.LOADING, Flag.STALE),
                        Client.Mode.READONLY,
                        true));
        table.add(
                declareMode(
                        Command.named("readwrite")
                                .summary(
                                        "Disables reads from a cluster replica for this connection.")
                                .flags(Flag.LOADING, Flag.STALE),
                        Client.Mode.READONLY,
                        false));
        clients.onReset(client -> {
            client.set(Client.Mode.ASKING, false);
            client.set(Client.Mode.READONLY, false);
        });
    }

    private Command declareMode(CommandBuilder declaration, Client.Mode mode, boolean on) {
        return declaration
                .arity(1)
                .since("3.0.0")
                .group("cluster")
                .flags(Flag.FAST)
                .acl(Category.CONNECTION)
                .handler((call, _, reply) -> {
                    if (mode != Client.Mode.READONLY
                            || !Client.of(call).is(Client.Mode.FOLLOWS_REDIRECTS)) {
                        requireCluster();
                    }
                    Client.of(call).set(mode, on);
                    reply.ok();
                });
    }

    private void declareDebugging(DebugSubcommands debug) {
        debug.add(
                "INTERNAL_SECRET",
                2,
                "Returns the CRC-16 of the secret on which the cluster's nodes agree.",
                (_, _, reply) ->
                        reply.integer(
                                HashSlots.computeCrc16(
                                        Bytes.of(
                                                requireCluster().protocol().getInternalSecret()))));
        debug.add(
                "DROP-CLUSTER-PACKET-FILTER type",
                3,
                "Drops cluster bus messages of this type; -1 drops none.",
                (call, _, reply) -> {
                    requireCluster().sockets().dropMessageType(call.asInt(2));
                    reply.ok();
                });
        debug.add(
                "CLUSTERLINK KILL (TO|FROM|ALL) (node-id|ALL)",
                5,
                "Closes links of the cluster bus.",
                (call, _, reply) -> {
                    killLinks(call);
                    reply.ok();
                });
    }

    private void killLinks(Call call) {
        if (!call.is(2, "KILL") || !(call.is(3, "TO") || call.is(3, "FROM") || call.is(3, "ALL"))) {
            throw Errors.subcommandSyntax(call);
        }
        for (Node peer :
                call.is(4, "ALL")
                        ? requireCluster().protocol().topology().others()
                        : List.of(parseNode(requireCluster(), call, 4, "Unknown node"))) {
            if (!call.is(3, "FROM")) {
                killLink(peer.linkState().outbound);
            }
            if (!call.is(3, "TO")) {
                killLink(peer.linkState().inbound);
            }
        }
    }

    private static void killLink(@Nullable Link link) {
        if (link instanceof SocketLink socket) {
            socket.fail("DEBUG CLUSTERLINK");
        }
    }
}
