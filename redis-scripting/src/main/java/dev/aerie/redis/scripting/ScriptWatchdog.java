package dev.aerie.redis.scripting;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.ExecutionMonitor;
import dev.aerie.lua.LuaError;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.processor.BusyEventProcessor;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.log.Log;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Monitors the running Lua code. Past {@code busy-reply-threshold} it processes events, so that
 * other clients get BUSY and can send SCRIPT KILL.
 */
final class ScriptWatchdog implements ExecutionMonitor {
    private static final long MAX_LOAD_MILLIS = 500;

    private final BusyEventProcessor busyEvents;
    private final ScriptMemory memory;
    private final Log log;
    private final Clock clock;
    private final Lifecycle lifecycle;
    private final Shutdown shutdown;
    private final BooleanSupplier hasWritten;
    private final Setting<Long> busyMillis;

    private @Nullable Script script;
    private @Nullable Invocation call;
    private boolean loading;
    private boolean timing;
    private long startNanos;
    private boolean busy;
    private boolean killed;
    private boolean memoryDenied;

    ScriptWatchdog(
            BusyEventProcessor busyEvents,
            Shutdown shutdown,
            Lifecycle lifecycle,
            ScriptMemory memory,
            BooleanSupplier hasWritten,
            Clock clock,
            SettingRegistry settings,
            Log log) {
        this.busyEvents = busyEvents;
        this.memory = memory;
        this.log = log;
        this.clock = clock;
        this.lifecycle = lifecycle;
        this.shutdown = shutdown;
        this.hasWritten = hasWritten;
        busyMillis =
                Setting.ofLong("busy-reply-threshold", 5_000, 0, Long.MAX_VALUE)
                        .alias("lua-time-limit")
                        .summary(
                                "The milliseconds that a script may run before other clients get BUSY and may kill it; 0 for no limit.")
                        .declareIn(settings);
    }

    void begin(Script running, Invocation request) {
        script = running;
        call = request;
    }

    /** Bounds the time that a library's code may take to register its functions. */
    void beginLoad() {
        loading = true;
    }

    void end() {
        script = null;
        call = null;
        loading = false;
        timing = false;
        busy = false;
        killed = false;
        memoryDenied = false;
    }

    @Nullable Script script() {
        return script;
    }

    /** The command that runs the script. */
    Invocation call() {
        return requireNonNull(call);
    }

    /** Counted from the first check, so that a short script reads no clock. */
    long getElapsedMillis() {
        long now = clock.nanoTime();
        if (!timing) {
            timing = true;
            startNanos = now;
        }
        return TimeUnit.NANOSECONDS.toMillis(now - startNanos);
    }

    void kill() {
        killed = true;
    }

    @Override
    public void checkInterrupt() {
        if (loading && getElapsedMillis() > MAX_LOAD_MILLIS) {
            throw LuaError.fatal("FUNCTION LOAD timeout");
        }
        if (script != null && busyMillis.get() > 0 && getElapsedMillis() >= busyMillis.get()) {
            processEventsWhileBusy(script);
        }
    }

    private void processEventsWhileBusy(Script slowScript) {
        if (!busy) {
            busy = true;
            log.warning(
                    "Slow script detected: still in execution after "
                            + getElapsedMillis()
                            + " milliseconds. You can try killing the script using the "
                            + slowScript.kind()
                            + " KILL command. Script name is: "
                            + slowScript.name()
                            + ".");
        }
        busyEvents.processEvents(slowScript.kind().busyError());
        if (lifecycle.isStopping()) {
            if (hasWritten.getAsBoolean()) {
                shutdown.abandonRunningCommand();
            }
            call().client().close();
            throw LuaError.fatal("Script stopped because the server is shutting down");
        }
        if (killed) {
            log.warning("Lua script killed by user with " + slowScript.kind() + " KILL.");
            throw LuaError.fatal("Script killed by user with SCRIPT KILL...");
        }
    }

    @Override
    public boolean tryReserve(long bytes) {
        memoryDenied = !memory.tryReserve(bytes);
        return !memoryDenied;
    }

    /** Whether the run has ended because the memory budget denied it more. */
    boolean isMemoryDenied() {
        return memoryDenied;
    }

    @Override
    public long getMemoryLimitBytes() {
        return memory.getLimitBytes();
    }
}
