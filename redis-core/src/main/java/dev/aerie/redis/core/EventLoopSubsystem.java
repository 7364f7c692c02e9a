package dev.aerie.redis.core;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.client.ReplyFlusher;
import dev.aerie.redis.core.memory.ClientEviction;
import dev.aerie.redis.core.monitoring.CommandTimer;
import dev.aerie.redis.core.processor.BlockedCallRunner;
import dev.aerie.redis.core.processor.RequestDispatcher;
import dev.aerie.redis.core.processor.RequestReader;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.core.tracking.ClientTracking;
import dev.aerie.redis.store.Store;

/**
 * Wires what the event loop runs besides reading sockets: the cron, and the end of an iteration.
 */
final class EventLoopSubsystem implements Subsystem {
    /**
     * Each iteration runs the requests that it has read, runs a slice of each incremental task, and
     * then flushes the replies. A step that throws does not skip the later ones.
     */
    @Override
    public void install(ServiceRegistry services) {
        var loop = services.get(EventLoop.class);
        var store = services.get(Store.class);
        var clients = services.get(ClientRegistry.class);
        var dispatcher = services.get(RequestDispatcher.class);
        var commandClock = services.get(CommandClock.class);
        var stats = services.get(ServerStats.class);
        var cron = services.get(Cron.class);
        var timer = services.get(CommandTimer.class);

        var steps =
                new IncrementalTaskRunner(
                        "iteration step", services.get(FailureHandler.class)::reportFailure);
        steps.addAction(dispatcher::drain);
        steps.add(services.get(IncrementalTaskRunner.class)::runSlices);
        steps.addAction(services.get(Propagation.class)::endUnit);
        steps.addAction(services.get(BlockedCallRunner.class)::serveReadyKeys);
        steps.addAction(services.get(RequestReader.class)::runResumed);
        steps.addAction(services.get(ClientTracking.class)::beforeFlush);
        steps.addAction(services.get(ReplyFlusher.class)::flush);
        steps.addAction(services.get(ClientEviction.class)::enforceLimit);
        steps.add(() -> clients.reapClosed() || store.hasLazyFreeWork());
        loop.beforeSleep(() -> finishIteration(loop, steps, timer, stats, cron));

        // No request stays in a batch while the cron works on buffers and keys.
        cron.start(
                loop,
                () -> {
                    dispatcher.drain();
                    commandClock.refresh();
                });
    }

    private static void finishIteration(
            EventLoop loop,
            IncrementalTaskRunner steps,
            CommandTimer timer,
            ServerStats stats,
            Cron cron) {
        loop.setDontWait(steps.runSlices());
        timer.endIteration();
        stats.countIteration();
        cron.countIteration();
    }
}
