package dev.aerie.redis.admin;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.admin.config.ConfigCommands;
import dev.aerie.redis.admin.debug.BitmapDebugCommands;
import dev.aerie.redis.admin.debug.DebugCommand;
import dev.aerie.redis.admin.debug.Digests;
import dev.aerie.redis.admin.debug.GeneralDebugCommands;
import dev.aerie.redis.admin.hotkeys.HotkeysCommands;
import dev.aerie.redis.admin.info.InfoCommand;
import dev.aerie.redis.admin.info.ServerSection;
import dev.aerie.redis.admin.introspection.CommandCommands;
import dev.aerie.redis.admin.introspection.ServerCommands;
import dev.aerie.redis.admin.keyspace.BlessCommands;
import dev.aerie.redis.admin.keyspace.HistogramSections;
import dev.aerie.redis.admin.keyspace.HistogramVerifier;
import dev.aerie.redis.admin.metrics.MetricsPort;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.info.MetricRegistry;
import dev.aerie.redis.core.keyspace.DatabasesCron;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.monitoring.CallObservers;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.SlotOwnership;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.io.IOException;

/** Wires the administration commands. */
public final class AdminSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) throws IOException {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);
        var store = services.get(Store.class);
        var commands = services.get(CommandTable.class);
        var debug = services.get(DebugSubcommands.class);
        var info = services.get(InfoRegistry.class);
        var cron = services.get(Cron.class);

        new DebugCommand(debug, settings).register(commands);
        Digests.register(debug, store);
        BitmapDebugCommands.register(debug, services.get(RequestDispatcher.class));
        new GeneralDebugCommands(
                        debug,
                        store,
                        services.get(KeyChanges.class),
                        services.get(DatabasesCron.class),
                        services.get(ExpiryControl.class),
                        cron,
                        log)
                .register();
        InfoCommand.register(commands, info);
        new ServerSection(
                        settings,
                        clock,
                        services.get(EventLoop.class),
                        services.get(Listeners.class),
                        services.get(ClusterMode.class),
                        cron)
                .register(info);
        new ConfigCommands(settings, info, log).register(commands, debug);
        BlessCommands.register(commands, info, store);
        HistogramSections.register(info, store);
        var observers = services.get(CallObservers.class);
        HistogramVerifier.register(debug, observers, store, log);
        new HotkeysCommands(observers, clock, () -> services.find(SlotOwnership.class))
                .register(commands, debug, info, cron);
        CommandCommands.register(commands);
        ServerCommands.register(commands, clock);
        new MetricsPort(
                        services.get(EventLoop.class),
                        info,
                        services.get(MetricRegistry.class),
                        settings,
                        store,
                        log)
                .register(services.get(Listeners.class), services.get(Lifecycle.class));
    }
}
