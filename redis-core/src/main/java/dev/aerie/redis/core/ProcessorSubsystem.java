package dev.aerie.redis.core;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.blocking.ReadyKeyProcessor;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.info.MetricRegistry;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.core.keyspace.KeyObservers;
import dev.aerie.redis.core.limits.QueryBufferLimit;
import dev.aerie.redis.core.memory.ClientEviction;
import dev.aerie.redis.core.memory.MemoryAdmission;
import dev.aerie.redis.core.memory.MemoryBudget;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.core.monitoring.CommandLogCommands;
import dev.aerie.redis.core.monitoring.CommandLogs;
import dev.aerie.redis.core.monitoring.CommandTimer;
import dev.aerie.redis.core.monitoring.CpuTimeMeter;
import dev.aerie.redis.core.monitoring.Monitors;
import dev.aerie.redis.core.processor.BlockedCallRunner;
import dev.aerie.redis.core.processor.CallAccounting;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.processor.CommandExecutor;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.HandlerRunner;
import dev.aerie.redis.core.processor.KeyPrefetcher;
import dev.aerie.redis.core.processor.ReplyModes;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.core.processor.RequestReader;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.pubsub.KeyspaceNotifications;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.core.tracking.ClientTracking;
import dev.aerie.redis.core.transaction.TransactionCommands;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.core.transaction.WatchedKeys;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Wires the command path, from a client's bytes to a handler, and blocking on top of it. */
final class ProcessorSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        installProcessor(services);
        installDispatcher(services);
        installBlocking(services);
    }

    private static void installProcessor(ServiceRegistry services) {
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);
        var store = services.get(Store.class);
        var commands = services.get(CommandTable.class);
        var context = services.get(CallContext.class);
        var filters = services.get(FilterChain.class);
        var memory = services.get(MemoryAdmission.class);
        var transactions = services.get(Transactions.class);

        var settings = services.get(SettingRegistry.class);
        var info = services.get(InfoRegistry.class);
        var logs = new CommandLogs(context, clock, settings, info);
        new CommandLogCommands(logs).register(commands);
        services.get(MetricRegistry.class).add(logs::addMetrics);
        var observers = services.add(CallObservers.class, new CallObservers());
        var timer =
                services.add(
                        CommandTimer.class,
                        new CommandTimer(
                                services.get(ServerStats.class),
                                logs,
                                new CpuTimeMeter(
                                        ManagementFactory.getThreadMXBean()
                                                ::getCurrentThreadCpuTime,
                                        settings,
                                        info,
                                        log),
                                observers,
                                services.get(LatencyMonitor.class),
                                clock,
                                services.get(CommandClock.class)));
        var accounting =
                new CallAccounting(
                        timer,
                        logs,
                        observers,
                        services.get(Monitors.class),
                        services.get(ClientTracking.class));
        var handlers =
                new HandlerRunner(store, context, memory, services.get(ClientRegistry.class), log);
        var executor =
                services.add(
                        CommandExecutor.class,
                        new CommandExecutor(
                                handlers,
                                accounting,
                                services.get(Propagation.class),
                                filters,
                                context,
                                store));
        var admission =
                services.add(
                        CommandAdmission.class,
                        new CommandAdmission(
                                commands,
                                services.get(AccessControl.class),
                                memory,
                                filters,
                                services.get(ReplayState.class)));
        var processor =
                services.add(
                        CommandProcessor.class,
                        new CommandProcessor(
                                admission,
                                executor,
                                transactions,
                                services.get(ClientPause.class),
                                services.get(ReplyModes.class),
                                context,
                                log));
        new TransactionCommands(transactions, services.get(WatchedKeys.class), processor)
                .register(commands);
    }

    private static void installDispatcher(ServiceRegistry services) {
        var log = services.get(Log.class);
        var store = services.get(Store.class);
        var processor = services.get(CommandProcessor.class);
        var clients = services.get(ClientRegistry.class);
        var invocations = services.get(InvocationFactory.class);

        var dispatcher =
                services.add(
                        RequestDispatcher.class,
                        new RequestDispatcher(
                                processor,
                                invocations,
                                store,
                                new KeyPrefetcher(store.prefetcher())
                                        .register(
                                                services.get(SettingRegistry.class),
                                                services.get(InfoRegistry.class)),
                                services.get(ServerStats.class),
                                services.get(CommandClock.class),
                                services.get(FailureHandler.class),
                                log));
        services.get(Cron.class)
                .schedule(
                        Duration.ofSeconds(1),
                        "argument buffer release",
                        dispatcher::releaseArgumentBuffers);
        services.get(MemoryBudget.class)
                .setArgumentHeap(
                        dispatcher::getArgumentHeapBytes, dispatcher::releaseFinishedArguments);
        var inputLimit =
                new QueryBufferLimit(
                        services.get(Transactions.class),
                        services.get(MemoryAdmission.class),
                        services.get(ClientEviction.class),
                        services.get(SettingRegistry.class),
                        services.get(InfoRegistry.class),
                        log);
        services.add(
                RequestReader.class,
                new RequestReader(
                        dispatcher,
                        inputLimit,
                        services.get(ResumeQueue.class),
                        services.get(EventLoop.class),
                        log));
        services.add(
                CommandReplayer.Factory.class,
                () -> new CommandReplayer(processor, clients, invocations));
    }

    private static void installBlocking(ServiceRegistry services) {
        var processor = services.get(CommandProcessor.class);
        var pause = services.get(ClientPause.class);

        var blocked =
                services.add(
                        BlockedClients.class,
                        new BlockedClients(
                                services.get(ClientRegistry.class),
                                services.get(RequestDispatcher.class),
                                services.get(ResumeQueue.class),
                                services.get(CommandTimer.class),
                                services.get(EventLoop.class),
                                services.get(InfoRegistry.class)));
        blocked.countAsBlocked(pause::getPostponedCount);
        var readyKeys =
                services.add(
                        BlockedCallRunner.class,
                        new ReadyKeyProcessor(
                                blocked,
                                processor,
                                pause,
                                services.get(CommandClock.class),
                                services.get(Store.class),
                                services.get(FailureHandler.class)));

        processor.setBlockedCallRunner(readyKeys);
        services.get(InvocationFactory.class).setBlocker(blocked);
        services.get(KeyChanges.class)
                .setObservers(
                        new KeyObservers(
                                blocked,
                                services.get(WatchedKeys.class),
                                services.get(ClientTracking.class),
                                services.get(KeyspaceNotifications.class)));
    }
}
