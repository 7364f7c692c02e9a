package dev.aerie.redis.cluster.node;

import static dev.aerie.redis.cluster.wire.Address.MAX_PORT;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.cluster.protocol.ProtocolOptions;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.tls.ServerTls;
import java.net.Inet6Address;
import java.util.Objects;

/** The settings of cluster mode. */
public final class ClusterSettings {
    /** The cap on timeouts, so that their sums cannot overflow. */
    private static final long MAX_TIMEOUT_MILLIS = Integer.MAX_VALUE;

    final Setting<String> file;
    final Setting<Long> sendLimitBytes;
    final Setting<Boolean> allowsReadsWhenDown;
    final Setting<Boolean> allowsShardMessagesWhenDown;
    final Setting<EndpointType> endpointType;

    private final SettingRegistry settings;
    private final Listeners listeners;
    private final ServerTls tls;
    private final Setting<Integer> busPort;
    private final Setting<String> ip;
    private final Setting<Integer> announcedPort;
    private final Setting<Integer> announcedTlsPort;
    private final Setting<Integer> announcedBusPort;
    private final Setting<String> hostname;
    private final Setting<String> nodeName;
    private final Setting<Long> nodeTimeoutMillis;
    private final Setting<Long> pingIntervalMillis;
    private final Setting<Integer> validityFactor;
    private final Setting<Integer> migrationBarrier;
    private final Setting<Boolean> allowsReplicaMigration;
    private final Setting<Boolean> requiresFullCoverage;
    private final Setting<Boolean> neverFailsOver;

    /** Whether the system chooses the port for clients, and so may choose that of the bus. */
    private final boolean hasAutoPort;

    public ClusterSettings(SettingRegistry settings, Listeners listeners, ServerTls tls) {
        this.settings = settings;
        this.listeners = listeners;
        this.tls = tls;
        file =
                declare(
                        Setting.ofText("cluster-config-file", "nodes.conf")
                                .with(Setting.Trait.IMMUTABLE),
                        "The file in which the node saves the cluster's nodes, slots and epochs.");
        busPort =
                declare(
                        Setting.of("cluster-port", 0, Listeners.PORT).with(Setting.Trait.IMMUTABLE),
                        "The port of the cluster bus; 0 for 10000 above that for clients, or auto for any free one.");
        ip =
                declare(
                        Setting.of("cluster-announce-ip", "", ClusterSettings::parseIp),
                        "The IP that this node advertises; empty to let other nodes detect it.");
        announcedPort =
                declare(
                        Setting.ofInt("cluster-announce-port", 0, 0, MAX_PORT),
                        "The client port that this node advertises; 0 for the bound port.");
        announcedTlsPort =
                declare(
                        Setting.ofInt("cluster-announce-tls-port", 0, 0, MAX_PORT),
                        "The TLS port that this node advertises; 0 for the bound port.");
        announcedBusPort =
                declare(
                        Setting.ofInt("cluster-announce-bus-port", 0, 0, MAX_PORT),
                        "The bus port that this node advertises; 0 for the bound port.");
        hostname =
                declare(
                        Setting.of("cluster-announce-hostname", "", ClusterSettings::parseHostname),
                        "A host name by which clients can reach this node.");
        nodeName =
                declare(
                        Setting.of(
                                "cluster-announce-human-nodename",
                                "",
                                ClusterSettings::parseNodeName),
                        "A name for this node in the other nodes' logs.");
        endpointType =
                declare(
                        Setting.ofChoice("cluster-preferred-endpoint-type", EndpointType.IP),
                        "What redirections and CLUSTER SLOTS give as a node's host.");
        nodeTimeoutMillis =
                declare(
                        Setting.ofLong("cluster-node-timeout", 15_000, 0, Long.MAX_VALUE),
                        "The failure detection timeout: milliseconds without a reply before a node is marked PFAIL.");
        pingIntervalMillis =
                declare(
                        Setting.ofLong("cluster-ping-interval", 0, 0, Long.MAX_VALUE)
                                .with(Setting.Trait.HIDDEN),
                        "The milliseconds between pings to a node; 0 for half the node timeout.");
        validityFactor =
                declare(
                        Setting.ofInt("cluster-replica-validity-factor", 10, 0, Integer.MAX_VALUE)
                                .alias("cluster-slave-validity-factor"),
                        "After this many node timeouts without its primary, a replica may not replace it; 0 for no limit.");
        neverFailsOver =
                declare(
                        Setting.ofBoolean("cluster-replica-no-failover", false)
                                .alias("cluster-slave-no-failover"),
                        "Disables automatic failover by this replica.");
        migrationBarrier =
                declare(
                        Setting.ofInt("cluster-migration-barrier", 1, 0, Integer.MAX_VALUE),
                        "How many replicas a primary keeps when one moves to a primary without any.");
        allowsReplicaMigration =
                declare(
                        Setting.ofBoolean("cluster-allow-replica-migration", true),
                        "Whether a spare replica, or a primary that has lost all its slots, moves to another shard.");
        requiresFullCoverage =
                declare(
                        Setting.ofBoolean("cluster-require-full-coverage", true),
                        "Whether the node stops serving keys while any slot has no working owner.");
        allowsReadsWhenDown =
                declare(
                        Setting.ofBoolean("cluster-allow-reads-when-down", false),
                        "Whether the node serves reads while the cluster is down.");
        allowsShardMessagesWhenDown =
                declare(
                        Setting.ofBoolean("cluster-allow-pubsubshard-when-down", true),
                        "Whether shard channels work while the cluster is down.");
        sendLimitBytes =
                declare(
                        Setting.ofMemory("cluster-link-sendbuf-limit", 0, 0, Long.MAX_VALUE),
                        "A bus link with more unsent bytes than this is closed; 0 for no limit.");
        hasAutoPort = getIntSetting(tls.securesCluster() ? "tls-port" : "port") < 0;
    }

    /**
     * Calls {@code observer} after CONFIG SET has changed {@code cluster-require-full-coverage}.
     */
    void onCoverageChange(Runnable observer) {
        requiresFullCoverage.onChange(_ -> observer.run());
    }

    private <T> Setting<T> declare(Setting<T> setting, String summary) {
        return setting.summary(summary).declareIn(settings);
    }

    private static String parseIp(String text, String current) {
        return requireValid(
                text,
                NodeNames.isIp(text) && (!text.contains(":") || isIpv6Literal(text)),
                "argument must be an IP address, or a host name of up to 45 alphanumeric characters, hyphens or dots");
    }

    private static boolean isIpv6Literal(String text) {
        try {
            Inet6Address.ofLiteral(text.replaceFirst("%.*", ""));
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private static String parseHostname(String text, String current) {
        requireValid(
                text,
                text.length() <= NodeNames.MAX_NAME_LENGTH,
                "Hostnames must be less than 256 characters");
        return requireValid(
                text,
                NodeNames.isHostname(text),
                "Hostnames may only contain alphanumeric characters, hyphens or dots");
    }

    private static String parseNodeName(String text, String current) {
        return requireValid(
                text,
                NodeNames.sanitizeNodeName(text).equals(text)
                        && text.chars().noneMatch(character -> "\"'\\".indexOf(character) >= 0),
                "Announced human node name contained invalid character");
    }

    private static String requireValid(String text, boolean isValid, String error) {
        if (!isValid) {
            throw new SettingException(error);
        }
        return text;
    }

    /** The port for the bus to listen on, once those for clients are open. */
    int getConfiguredBusPort() {
        if (busPort.get() != 0) {
            return busPort.get();
        }
        if (hasAutoPort) {
            return Listeners.PORT.parse("auto", 0);
        }
        int clientPort = tls.securesCluster() ? tls.port() : listeners.port();
        if (clientPort == 0 || clientPort + Address.BUS_PORT_OFFSET > MAX_PORT) {
            throw settings.createError(
                    busPort,
                    "the cluster bus listens 10000 above the port for clients, which must be from 1 to 55535 unless cluster-port is set");
        }
        return clientPort + Address.BUS_PORT_OFFSET;
    }

    ProtocolOptions createOptions(int realBusPort) {
        long timeout = Math.min(nodeTimeoutMillis.get(), MAX_TIMEOUT_MILLIS);
        // The first node timeout is spent on failure detection, so it does not count.
        long maxDataAge =
                validityFactor.get() == 0
                        ? Long.MAX_VALUE
                        : 1_000L * getIntSetting("repl-ping-replica-period")
                                + timeout * (validityFactor.get() + 1L);
        return new ProtocolOptions(
                new Address(
                        ip.get(),
                        orElse(announcedPort, listeners.port()),
                        orElse(announcedTlsPort, tls.port()),
                        orElse(announcedBusPort, realBusPort)),
                hostname.get(),
                nodeName.get(),
                timeout,
                pingIntervalMillis.get() == 0 ? timeout / 2 : pingIntervalMillis.get(),
                maxDataAge,
                migrationBarrier.get(),
                allowsReplicaMigration.get(),
                requiresFullCoverage.get(),
                neverFailsOver.get());
    }

    private static int orElse(Setting<Integer> announced, int real) {
        return announced.get() == 0 ? real : announced.get();
    }

    private int getIntSetting(String setting) {
        return ((Number) Objects.requireNonNull(settings.find(setting)).get()).intValue();
    }
}
