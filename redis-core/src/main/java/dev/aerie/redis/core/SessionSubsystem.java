package dev.aerie.redis.core;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientBuffers;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.connection.ClientInfoFormatter;
import dev.aerie.redis.core.connection.PauseCommands;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.limits.OutputBufferLimits;
import dev.aerie.redis.core.monitoring.Monitors;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.ReplyModes;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.pubsub.KeyspaceNotifications;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.tracking.ClientTracking;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.core.transaction.WatchedKeys;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;

/**
 * Wires the features that keep state for each client: transactions, pub/sub, tracking and pauses.
 */
final class SessionSubsystem implements Subsystem {
    @Override
    public void install(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);
        var store = services.get(Store.class);
        var info = services.get(InfoRegistry.class);
        var commands = services.get(CommandTable.class);
        var context = services.get(CallContext.class);
        var clients = services.get(ClientRegistry.class);

        var replyModes = services.add(ReplyModes.class, new ReplyModes(clients, commands));
        var resumeQueue = services.add(ResumeQueue.class, new ResumeQueue(replyModes));
        var watchedKeys = services.add(WatchedKeys.class, new WatchedKeys(store, clients, info));
        var transactions = services.add(Transactions.class, new Transactions(watchedKeys, clients));
        var pause =
                services.add(
                        ClientPause.class,
                        new ClientPause(
                                transactions,
                                resumeQueue,
                                services.get(ExpiryControl.class),
                                clients));
        new PauseCommands(pause, services.get(EventLoop.class), clock).register(commands);

        var pubSub = services.add(PubSub.class, new PubSub(clients, commands, info));
        services.add(KeyspaceNotifications.class, new KeyspaceNotifications(pubSub, settings));
        var tracking =
                services.add(
                        ClientTracking.class,
                        new ClientTracking(clients, store, context, settings, commands, info));
        services.add(Monitors.class, new Monitors(clients, context, clock, commands));

        var describer =
                services.add(
                        ClientDescriber.class,
                        new ClientInfoFormatter(
                                pubSub,
                                transactions,
                                watchedKeys,
                                tracking,
                                services.get(MonotonicClock.class),
                                log));
        var outputLimits =
                services.add(
                        OutputBufferLimits.class,
                        new OutputBufferLimits(
                                clients, describer, context, clock, settings, info, log));
        services.get(ClientBuffers.class).setOutputLimit(outputLimits);
    }
}
