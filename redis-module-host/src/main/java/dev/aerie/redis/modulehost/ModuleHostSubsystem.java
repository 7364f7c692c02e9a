package dev.aerie.redis.modulehost;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.host.ServerEvent;
import dev.aerie.redis.api.internal.CoreModule;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.connection.HelloCommand;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.memory.MemoryBudget;
import dev.aerie.redis.core.memory.MemoryLimit;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.ValueSerializer;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.pubsub.KeyspaceNotifications;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.core.runtime.ServerEvents;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.core.runtime.SlotOwnership;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Wires module loading, and installs the built-in commands and the start-up modules. */
public final class ModuleHostSubsystem implements Subsystem {

    private final List<CommandModule> startupModules = new ArrayList<>();

    @Override
    public void install(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var commands = services.get(CommandTable.class);
        var info = services.get(InfoRegistry.class);
        ModuleHost.Services hostServices = createHostServices(services);
        var events =
                new KeyEventQueue(
                        services.get(KeyspaceNotifications.class),
                        hostServices.replay(),
                        services.get(ClientPause.class));
        var registries =
                new ModuleRegistrar.Registries(
                        commands,
                        settings,
                        info,
                        hostServices.store(),
                        events,
                        services.get(ServerEvents.class),
                        new RequestFilters(
                                services.get(CommandAdmission.class),
                                hostServices.invoker(),
                                hostServices.callers(),
                                hostServices.replay(),
                                hostServices.store(),
                                log),
                        new Authenticators(
                                services.get(AccessControl.class),
                                hostServices.blockedClients(),
                                hostServices.callers()));
        var modules =
                new ModuleManager(
                        registries,
                        name -> new ModuleHost(name, hostServices),
                        hostServices.blockedClients(),
                        log);
        services.add(CommandInvoker.class, hostServices.invoker());
        services.add(ModuleManager.class, modules);
        new ModuleCommands(modules, services.get(RequestDispatcher.class), settings, log)
                .register(commands);
        services.get(IncrementalTaskRunner.class).add(events::deliverEvents);
        services.get(HelloCommand.class).setModuleListWriter(modules::writeModuleList);
        services.get(Lifecycle.class)
                .onStop(() -> {
                    registries.serverEvents().publish(ServerEvent.SHUTDOWN);
                    modules.removeAll();
                });
        info.section("modules", modules::addInfoFields);

        ProvidedModules provided = services.find(ProvidedModules.class);
        findModules(provided == null ? List.of() : provided.modules())
                .forEach(modules::installBuiltIn);
    }

    private static ModuleHost.Services createHostServices(ServiceRegistry services) {
        var store = services.get(Store.class);
        var log = services.get(Log.class);
        var context = services.get(CallContext.class);
        var replay = services.get(ReplayState.class);
        var writeCounter = services.get(WriteCounter.class);
        // Persistence may be installed later.
        ValueSerializer serializer = value -> services.get(ValueSerializer.class).dump(value);
        var effects =
                new EffectPropagator(
                        new EffectPropagator.Services(store, writeCounter, serializer, log),
                        services.get(Propagation.class));
        var invoker =
                new CommandInvoker(
                        services.get(ClientRegistry.class),
                        services.get(InvocationFactory.class),
                        services.get(CommandProcessor.class),
                        context,
                        services.get(CommandClock.class),
                        services.get(AccessControl.class),
                        services.get(ClientPause.class),
                        effects);
        return new ModuleHost.Services(
                store,
                services.get(EventLoop.class),
                invoker,
                new DatabaseAccess(invoker, effects, services.get(CommandTable.class)),
                effects,
                new Callers(context, replay),
                services.get(BlockedClients.class),
                writeCounter,
                replay,
                services.get(ServerRole.class),
                services.get(Clock.class),
                () ->
                        new ModuleMemoryAccount(
                                services.get(MemoryAccounting.class),
                                services.get(MemoryBudget.class),
                                services.get(MemoryLimit.class)),
                () -> services.find(SlotOwnership.class),
                log);
    }

    /** Third-party modules are installed last, so that a name conflict is reported for them. */
    @Override
    public void finishInstall(ServiceRegistry services) {
        services.get(ModuleManager.class).start(startupModules);
    }

    /** Fills {@link #startupModules}, and returns the built-in modules. */
    private List<CommandModule> findModules(List<CommandModule> provided) {
        List<CommandModule> coreModules = new ArrayList<>();
        startupModules.addAll(provided);
        for (var found : ServiceLoader.load(CommandModule.class).stream().toList()) {
            if (provided.stream().noneMatch(found.type()::isInstance)) {
                CommandModule module = found.get();
                (module instanceof CoreModule ? coreModules : startupModules).add(module);
            }
        }
        return coreModules;
    }
}
