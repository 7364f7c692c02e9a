package dev.aerie.redis.server;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.memory.MemoryBudget;
import dev.aerie.redis.core.monitoring.CommandTimer;
import dev.aerie.redis.core.runtime.Cron;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.LatencyMonitor;
import dev.aerie.redis.log.Log;
import java.io.IOException;

/** Wires a server that owns its process: signals, the PID file, the supervisor and the heap. */
final class ProcessSubsystem implements Subsystem {
    /** Restores the command-line arguments that are not secret. */
    @FunctionalInterface
    interface ArgumentUnmasker {
        void unmaskArguments() throws IOException;
    }

    private final ProcessSettings process;
    private final ArgumentUnmasker unmasker;

    ProcessSubsystem(ProcessSettings process, ArgumentUnmasker unmasker) {
        this.process = process;
        this.unmasker = unmasker;
    }

    @Override
    public void install(ServiceRegistry services) {
        services.get(InfoRegistry.class)
                .section("server", fields -> fields.add("executable", Daemon.getJavaExecutable()));
    }

    @Override
    public void start(ServiceRegistry services) throws IOException {
        var log = services.get(Log.class);
        var lifecycle = services.get(Lifecycle.class);
        unmasker.unmaskArguments();
        services.get(Listeners.class).warnIfUnauthenticated();
        new HeapShrinker(
                        services.get(MemoryBudget.class),
                        services.get(MemoryAccounting.class),
                        services.get(ClientRegistry.class),
                        services.get(CallContext.class),
                        services.get(LatencyMonitor.class),
                        services.get(Clock.class),
                        services.get(MonotonicClock.class))
                .register(services.get(Cron.class));
        if (Libc.isLinuxAvailable()) {
            tuneForLinux(services.get(CommandTimer.class), services.get(EventLoop.class));
        }
        Signals.forwardTo(services.get(Shutdown.class), services.get(EventLoop.class));
        process.writePidFile(lifecycle, log);
        process.getRequestedSupervisor()
                .attach(
                        services.get(Startup.class),
                        lifecycle,
                        services.get(InfoRegistry.class),
                        log);
    }

    /** Linking native functions takes milliseconds, so another thread does it. */
    private static void tuneForLinux(CommandTimer timer, EventLoop loop) {
        int loopThreadId = TimeSlice.getCurrentThreadId();
        Thread.ofPlatform()
                .name("aerie-link")
                .daemon()
                .start(() -> {
                    var clock = CoarseClock.create();
                    loop.execute(() -> timer.setCoarseClock(clock));
                    TimeSlice.shorten(loopThreadId);
                });
    }
}
