package dev.aerie.redis.core;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientBuffers;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientSubcommands;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandRenames;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.info.MetricRegistry;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.propagation.DeletionCommands;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.ServerEvents;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.security.SecureRandom;

/** Wires what every other part builds on: the registries, the store, propagation and clients. */
final class FoundationSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);
        var lifecycle = services.get(Lifecycle.class);

        var info = services.add(InfoRegistry.class, new InfoRegistry());
        var commands = services.add(CommandTable.class, new CommandTable());
        var context = services.add(CallContext.class, new CallContext());
        var clusterMode = services.add(ClusterMode.class, ClusterMode.declareIn(settings));
        services.add(DebugSubcommands.class, new DebugSubcommands());
        services.add(FilterChain.class, new FilterChain());
        var role =
                services.add(
                        ServerRole.class,
                        new ServerRole(log, services.add(ServerEvents.class, new ServerEvents())));
        services.add(Startup.class, new Startup(lifecycle));

        var writeCounter = services.add(WriteCounter.class, new WriteCounter());
        var propagation = services.add(Propagation.class, new Propagation(context));
        var deletions = new DeletionCommands(settings);
        var keyChanges =
                services.add(
                        KeyChanges.class,
                        new KeyChanges(context, propagation, writeCounter, deletions, info));
        var store =
                services.add(
                        Store.class,
                        new Store(
                                settings, keyChanges, new SecureRandom(), clusterMode.isEnabled()));
        lifecycle.onStop(store::close);
        var monotonicClock = services.add(MonotonicClock.class, new MonotonicClock(clock));
        services.add(CommandClock.class, new CommandClock(clock, monotonicClock, store));
        var expiry = services.add(ExpiryControl.class, new ExpiryControl(store));
        var replay = services.add(ReplayState.class, new ReplayState(store, expiry));

        var failureHandler =
                services.add(FailureHandler.class, new FailureHandler(store, context, log));
        var cron =
                services.add(Cron.class, new Cron(settings, clock, failureHandler::reportFailure));
        services.add(
                IncrementalTaskRunner.class,
                new IncrementalTaskRunner("incremental task", failureHandler::reportFailure));
        var stats =
                services.add(
                        ServerStats.class,
                        new ServerStats(
                                commands,
                                services.get(EventLoop.class),
                                clock,
                                settings,
                                info,
                                cron,
                                log));
        var latency =
                services.add(LatencyMonitor.class, new LatencyMonitor(clock, settings, commands));
        services.add(MetricRegistry.class, new MetricRegistry()).add(latency::addMetrics);

        var buffers = services.add(ClientBuffers.class, new ClientBuffers(stats::countError, log));
        services.add(
                ClientRegistry.class,
                new ClientRegistry(buffers, store, context, monotonicClock, failureHandler, cron));
        services.add(
                        InvocationFactory.class,
                        new InvocationFactory(
                                commands,
                                context,
                                store,
                                propagation,
                                writeCounter,
                                deletions,
                                info))
                .setAuthorityCheck(() -> !role.isReplica() && !replay.isActive());
        ClientSubcommands.addContainer(commands);
    }

    @Override
    public void finishInstall(ServiceRegistry services) {
        CommandRenames.applyDirectives(
                services.get(CommandTable.class), services.get(SettingRegistry.class));
    }
}
