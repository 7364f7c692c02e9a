package dev.aerie.redis.cluster.node;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.cluster.bus.BusSockets;
import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.resharding.MigrationSettings;
import dev.aerie.redis.cluster.resharding.ReshardingSubsystem;
import dev.aerie.redis.cluster.resharding.SlotMigrations;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.core.net.Dialer;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.SlotOwnership;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.Replication;
import dev.aerie.redis.store.Store;
import java.security.SecureRandom;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** The part of the cluster's wiring that makes a server a node. */
public final class ClusterNodeSubsystem implements Subsystem {
    private final ClusterSettings settings;
    private final MigrationSettings migrationSettings;
    private final SlotStatsSetting slotStatsSetting;

    public ClusterNodeSubsystem(
            ClusterSettings settings,
            MigrationSettings migrationSettings,
            SlotStatsSetting slotStatsSetting) {
        this.slotStatsSetting = slotStatsSetting;
        this.migrationSettings = migrationSettings;
        this.settings = settings;
    }

    @Override
    public void install(ServiceRegistry services) {
        var log = services.get(Log.class);
        var store = services.get(Store.class);
        var tls = services.get(ServerTls.class);
        var pubSub = services.get(PubSub.class);
        var lifecycle = services.get(Lifecycle.class);
        var tasks = services.get(IncrementalTaskRunner.class);
        var propagation = services.get(Propagation.class);
        var replication = services.get(Replication.class);

        replication.enableClusterMode();
        propagation.keepMessagesLocal();
        var file =
                new ClusterConfigFile(
                        services.get(SettingRegistry.class).resolve(settings.file.get()),
                        services.get(Disk.class),
                        tls,
                        lifecycle,
                        log);
        BusSockets sockets = installSockets(services);
        var keys =
                new SlotKeys(
                        store,
                        propagation,
                        services.get(ClientPause.class),
                        services.get(CommandReplayer.Factory.class),
                        tasks);
        var host =
                new ServerProtocolHost(
                        file,
                        replication,
                        keys,
                        pubSub,
                        services.get(CallContext.class),
                        lifecycle,
                        log);
        var resharding = new ReshardingSubsystem(migrationSettings, services);
        var random = new SplittableRandom(new SecureRandom().nextLong());
        var protocol =
                new ClusterProtocol(
                        file.load(),
                        settings.createOptions(0),
                        host,
                        resharding.getHandoffHost(),
                        sockets,
                        services.get(Clock.class),
                        random);
        protocol.proposeInternalSecret(NodeNames.newId(new SecureRandom()));
        sockets.setProtocol(protocol);
        services.add(ClusterProtocol.class, protocol);
        resharding.install(services);
        var migrations = services.get(SlotMigrations.class);
        services.add(SlotOwnership.class, new TopologySlotOwnership(protocol, store.slots()));
        pubSub.setRelay((toShard, channel, payload) ->
                protocol.publish(new Body.Publication(channel, payload), toShard));
        services.get(InfoRegistry.class).onReset(protocol.getBusStats()::reset);

        var router =
                new SlotRouter(
                        protocol,
                        new RequestSlotInfo(store, services.get(Transactions.class)),
                        settings,
                        services.get(Listeners.class),
                        tls);
        services.get(CommandAdmission.class).setRouter(router);
        var evictor =
                new MisplacedClientEvictor(
                        protocol,
                        router,
                        services.get(BlockedClients.class),
                        pubSub,
                        services.get(ClientRegistry.class));
        var follower =
                new TopologyFollower(
                        protocol, router, evictor, replication, keys, sockets, tls, migrations);
        follower.addRoutingListener(installWriteFence(services)::refresh);
        follower.addRoutingListener(installStatistics(services)::refresh);
        host.setListener(follower);
        follower.followRole();
        migrations.onTopologyChanged();
        tasks.addAction(follower::followPendingChange);

        var cluster =
                services.add(
                        Cluster.class,
                        new Cluster(
                                protocol,
                                host,
                                sockets,
                                keys,
                                router,
                                replication,
                                settings,
                                migrations));
        settings.onCoverageChange(cluster::refresh);
        services.get(Startup.class)
                .addTask(() -> {
                    cluster.applyAdminChange(() -> cluster.claimSlotsOfLoadedKeys(log));
                    return CompletableFuture.completedFuture(null);
                });
        cluster.startTimer(services.get(EventLoop.class), services.get(FailureHandler.class));
    }

    private WriteFence installWriteFence(ServiceRegistry services) {
        var transactions = services.get(Transactions.class);
        var fence =
                new WriteFence(
                        services.get(ClusterProtocol.class),
                        new RequestSlotInfo(services.get(Store.class), transactions),
                        transactions,
                        services.get(ResumeQueue.class),
                        migrationSettings,
                        services.get(Clock.class));
        fence.register(
                services.get(FilterChain.class),
                services.get(ClientRegistry.class),
                services.get(IncrementalTaskRunner.class));
        return fence;
    }

    private SlotStatistics installStatistics(ServiceRegistry services) {
        var store = services.get(Store.class);
        var statistics =
                new SlotStatistics(
                        services.get(ClusterProtocol.class),
                        store,
                        new RequestSlotInfo(store, services.get(Transactions.class)),
                        services.get(Replication.class),
                        services.get(CallContext.class),
                        slotStatsSetting);
        statistics.register(
                services.get(CallObservers.class),
                services.get(PubSub.class),
                services.get(InfoRegistry.class));
        return services.add(SlotStatistics.class, statistics);
    }

    private BusSockets installSockets(ServiceRegistry services) {
        var sockets =
                new BusSockets(
                        services.get(EventLoop.class),
                        services.get(Listeners.class),
                        services.get(Dialer.class),
                        services.get(ServerTls.class),
                        services.get(Store.class),
                        settings.sendLimitBytes,
                        services.get(Log.class));
        sockets.addPort(settings::getConfiguredBusPort);
        sockets.register(
                services.get(InfoRegistry.class),
                services.get(Cron.class),
                services.get(IncrementalTaskRunner.class),
                services.get(Lifecycle.class),
                services.get(MemoryAccounting.class));
        return sockets;
    }
}
