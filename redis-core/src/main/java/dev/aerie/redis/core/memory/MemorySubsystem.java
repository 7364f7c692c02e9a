package dev.aerie.redis.core.memory;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientBuffers;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.core.tracking.ClientTracking;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.time.Duration;

/** Wires memory accounting, the budget, eviction and compaction. */
public final class MemorySubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);
        var store = services.get(Store.class);
        var context = services.get(CallContext.class);
        var clients = services.get(ClientRegistry.class);
        var describer = services.get(ClientDescriber.class);
        var info = services.get(InfoRegistry.class);
        var cron = services.get(Cron.class);
        var tasks = services.get(IncrementalTaskRunner.class);

        var usage = new MemoryAccounting(store, clients, clock, cron, tasks);
        usage.add("tracking.table", services.get(ClientTracking.class)::getTableBytes);
        var budget = new MemoryBudget(store, usage, clients, context, log);
        store.setBudget(budget);
        var maxMemory = new MaxMemory(settings, usage, store, log);
        var eviction =
                new Eviction(
                        store,
                        usage,
                        services.get(Propagation.class),
                        services.get(ClientPause.class),
                        context,
                        services.get(LatencyMonitor.class),
                        clock,
                        settings);
        eviction.register(info);
        var compaction = new Compaction(store, context, clock, info, cron, tasks);
        var demandEviction = new DemandEviction(budget, eviction, compaction, store, context);
        var clientEviction = new ClientEviction(maxMemory, clients, describer, settings, info, log);
        var bufferLimit =
                new ClientBufferLimit(
                        budget, maxMemory, demandEviction, clients, describer, store, context, log);
        var limit =
                new MemoryLimit(
                        maxMemory, budget, eviction, compaction, clientEviction, store, context);
        var admission =
                new MemoryAdmission(
                        limit,
                        budget,
                        demandEviction,
                        services.get(Transactions.class),
                        clients,
                        store,
                        log);

        services.get(ClientBuffers.class).setBudget(bufferLimit);
        tasks.addAction(bufferLimit::enforceShare);
        tasks.add(limit::continueEviction);
        cron.schedule(Duration.ZERO, "memory limit", admission::runCronTask);
        MemoryInfo.register(info, store, usage, maxMemory, compaction);
        MemoryCommands.register(
                services.get(CommandTable.class), store, clients, usage, compaction);

        services.add(MemoryAccounting.class, usage);
        services.add(MemoryBudget.class, budget);
        services.add(MemoryLimit.class, limit);
        services.add(MemoryAdmission.class, admission);
        services.add(ClientEviction.class, clientEviction);
    }
}
