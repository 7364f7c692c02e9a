package dev.aerie.redis.cluster;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.cluster.commands.ClusterCommands;
import dev.aerie.redis.cluster.migrate.MigrateCommand;
import dev.aerie.redis.cluster.migrate.MigrateConnectionCache;
import dev.aerie.redis.cluster.node.BusProtection;
import dev.aerie.redis.cluster.node.Cluster;
import dev.aerie.redis.cluster.node.ClusterNodeSubsystem;
import dev.aerie.redis.cluster.node.ClusterSettings;
import dev.aerie.redis.cluster.node.CompatibilitySampler;
import dev.aerie.redis.cluster.node.SlotStatistics;
import dev.aerie.redis.cluster.node.SlotStatsSetting;
import dev.aerie.redis.cluster.resharding.MigrationSettings;
import dev.aerie.redis.cluster.resharding.ReshardingSubsystem;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.info.MetricRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.PersistenceSubsystem;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.replication.ReplicationSubsystem;
import dev.aerie.redis.store.Store;
import java.util.Set;

/** Wires MIGRATE and the cluster's commands in every server, and a node in those that enable it. */
public final class ClusterSubsystem implements Subsystem {
    @Override
    public Set<Class<? extends Subsystem>> getDependencies() {
        return Set.of(PersistenceSubsystem.class, ReplicationSubsystem.class);
    }

    @Override
    public void install(ServiceRegistry services) {
        var registry = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var commands = services.get(CommandTable.class);
        var info = services.get(InfoRegistry.class);
        var listeners = services.get(Listeners.class);
        var tls = services.get(ServerTls.class);
        var mode = services.get(ClusterMode.class);

        var settings = new ClusterSettings(registry, listeners, tls);
        BusProtection.install(mode, registry, listeners, tls, log);
        var connections =
                new MigrateConnectionCache(
                        services.get(Dialer.class), tls, services.get(Clock.class), log);
        connections.register(info, services.get(Cron.class), services.get(Lifecycle.class));
        new MigrateCommand(connections, services.get(DumpPayloads.class)).register(commands);

        new CompatibilitySampler(
                        services.get(Store.class), services.get(Transactions.class), registry)
                .register(
                        services.get(CommandAdmission.class),
                        mode,
                        services.get(InvocationFactory.class).getClusterIncompatibleOps(),
                        info);
        var migrationSettings = new MigrationSettings(registry);
        var slotStatsSetting = new SlotStatsSetting(registry);
        if (mode.isEnabled()) {
            new ClusterNodeSubsystem(settings, migrationSettings, slotStatsSetting)
                    .install(services);
        }
        Cluster cluster = services.find(Cluster.class);
        new ClusterCommands(commands, cluster, services.get(ReplayState.class))
                .register(
                        services.get(DebugSubcommands.class),
                        services.get(ClientRegistry.class),
                        services.find(SlotStatistics.class));
        if (cluster != null) {
            services.get(MetricRegistry.class)
                    .add(sink -> ClusterCommands.addMetrics(cluster, sink));
        }
        info.section(
                "memory",
                fields ->
                        fields.add(
                                "mem_cluster_links",
                                cluster == null ? 0 : cluster.sockets().getBufferBytes()));
        info.section(
                "memory",
                fields ->
                        ReshardingSubsystem.addMemoryFields(
                                fields, cluster == null ? null : cluster.migrations()));
        info.section(
                "clients",
                fields ->
                        fields.add(
                                "cluster_connections",
                                cluster == null ? 0 : cluster.sockets().getLinkCount()));
    }
}
