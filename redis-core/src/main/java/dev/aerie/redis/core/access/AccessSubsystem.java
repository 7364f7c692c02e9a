package dev.aerie.redis.core.access;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.tracking.ClientTracking;
import dev.aerie.redis.log.Log;

/** Wires authentication and the ACL. */
public final class AccessSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var commands = services.get(CommandTable.class);
        var context = services.get(CallContext.class);
        var clients = services.get(ClientRegistry.class);
        var invocations = services.get(InvocationFactory.class);

        var users =
                new UserRegistry(
                        clients,
                        services.get(PubSub.class),
                        services.get(ClientTracking.class),
                        commands,
                        context,
                        settings,
                        log);
        var storage = services.add(UserStorage.class, new UserStorage(users, settings, log));
        var aclLog =
                new AclLog(
                        services.get(ClientDescriber.class),
                        services.get(Clock.class),
                        settings,
                        services.get(InfoRegistry.class));
        var access =
                services.add(
                        AccessControl.class, new AccessControl(users, aclLog, context, commands));

        commands.add(
                new AclCommands(users, storage, aclLog, commands, invocations).createCommands());
        clients.onConnect(access::initializeClient);
        invocations.setKeyPatternCheck(access::hasKeyPatterns);
    }

    /** Rules may name any command, so the users are loaded once all are declared. */
    @Override
    public void finishInstall(ServiceRegistry services) {
        services.get(UserStorage.class).loadAtStart();
    }
}
