package dev.aerie.redis.core.connection;

import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.limits.ClientsCron;
import dev.aerie.redis.core.limits.OutputBufferLimits;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;

/** Wires the commands on connections, and the periodic check of each client. */
public final class ConnectionSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var commands = services.get(CommandTable.class);
        var clients = services.get(ClientRegistry.class);
        var access = services.get(AccessControl.class);
        var monotonicClock = services.get(MonotonicClock.class);

        new ConnectionCommands(clients, access, services.get(Store.class)).register(commands);
        services.add(
                        HelloCommand.class,
                        new HelloCommand(
                                access,
                                services.get(ClusterMode.class),
                                services.get(ServerRole.class)))
                .register(commands);
        new ClientCommands(clients, services.get(BlockedClients.class)).register(commands);
        new ClientListCommands(clients, services.get(ClientDescriber.class)).register(commands);
        new ClientKillCommand(clients, access, monotonicClock).register(commands);
        new ClientsCron(
                        clients,
                        services.get(OutputBufferLimits.class),
                        services.get(Cron.class),
                        monotonicClock,
                        services.get(SettingRegistry.class),
                        services.get(Log.class))
                .register(services.get(InfoRegistry.class), services.get(DebugSubcommands.class));
    }
}
