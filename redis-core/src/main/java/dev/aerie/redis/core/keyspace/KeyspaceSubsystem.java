package dev.aerie.redis.core.keyspace;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.store.Store;

/** Wires the store's background work and the commands on whole databases. */
public final class KeyspaceSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var store = services.get(Store.class);
        var commands = services.get(CommandTable.class);

        var databasesCron =
                services.add(
                        DatabasesCron.class,
                        new DatabasesCron(
                                store,
                                services.get(ResumeQueue.class),
                                services.get(LatencyMonitor.class),
                                services.get(FailureHandler.class),
                                services.get(Clock.class),
                                services.get(CommandClock.class)));
        databasesCron.register(
                services.get(Cron.class),
                services.get(IncrementalTaskRunner.class),
                services.get(InfoRegistry.class));
        new DatabaseCommands(
                        store,
                        services.get(KeyChanges.class),
                        services.get(WriteCounter.class),
                        databasesCron)
                .register(commands);
        TouchCommand.register(commands);
    }
}
