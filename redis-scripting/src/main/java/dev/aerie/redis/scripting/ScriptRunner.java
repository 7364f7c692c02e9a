package dev.aerie.redis.scripting;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.monitoring.Monitors;
import dev.aerie.redis.core.processor.RejectionErrors;
import org.jspecify.annotations.Nullable;

/** Runs scripts and functions, one at a time, and writes their replies. */
final class ScriptRunner {
    static final int FIRST_KEY = 3;

    /** Smaller arguments may stay in KEYS and ARGV until the next script. */
    private static final int MAX_RETAINED_BYTES = 64 * 1024;

    private final ScriptClient client;
    private final ScriptWatchdog watchdog;
    private final Sandbox sandbox;
    private final Monitors monitors;

    private int compileThreshold = LuaState.DEFAULT_COMPILE_THRESHOLD;

    ScriptRunner(
            ScriptClient client,
            ScriptWatchdog watchdog,
            Sandbox sandbox,
            Monitors monitors,
            DebugSubcommands debug) {
        this.client = client;
        this.watchdog = watchdog;
        this.sandbox = sandbox;
        this.monitors = monitors;

        debug.add(
                "SCRIPT-HEAT rounds",
                3,
                "Sets the threshold for compiling Lua to JVM bytecode; applies after the next flush of scripts or functions.",
                (call, _, reply) -> {
                    compileThreshold = call.asInt(2);
                    reply.ok();
                });
    }

    ScriptWatchdog watchdog() {
        return watchdog;
    }

    LuaState newSandbox(Script.Kind kind) {
        return sandbox.installGlobals(new LuaState(watchdog, compileThreshold), kind, client);
    }

    /** The globals that a library sees while it loads. */
    LuaTable newLoadingGlobals(Builtin registerFunction) {
        return sandbox.createLoadingGlobals(registerFunction);
    }

    /** Sends {@code call} to MONITOR clients, before the commands that its script runs. */
    void feedMonitors(Call call) {
        if (monitors.isActive()) {
            monitors.feedUnconditionally((Invocation) call, Client.of(call).database().index());
        }
    }

    void run(Script script, Call request, int keyCount) {
        var call = (Invocation) request;
        if (script.declares(ScriptFlag.NO_CLUSTER)) {
            if (call.client().database().isClustered()) {
                throw Errors.of("Can not run script on cluster, 'no-cluster' flag is set.");
            }
            call.countClusterIncompatibility();
        }
        boolean readOnlyCommand = call.entry().has(Flag.READONLY);
        if (readOnlyCommand && script.flags() != null && !script.declares(ScriptFlag.NO_WRITES)) {
            throw Errors.of("Can not execute a script with write flag using *_ro command.");
        }
        LuaTable keys = toLuaList(call, FIRST_KEY, FIRST_KEY + keyCount);
        LuaTable arguments = toLuaList(call, FIRST_KEY + keyCount, call.count());
        call.suppressPropagation();
        client.begin(call, script, readOnlyCommand);
        watchdog.begin(script, call);
        try {
            Object result = Values.getFirstResult(invoke(script, keys, arguments));
            createWriter(call).write(result, 0);
        } catch (LuaError error) {
            if (watchdog.isMemoryDenied()) {
                throw new CommandException(RejectionErrors.OVER_BUDGET);
            }
            createWriter(call).writeFailure(error, script);
        } finally {
            watchdog.end();
            client.end();
            if (script.kind() == Script.Kind.SCRIPT && call.argumentBytes() > MAX_RETAINED_BYTES) {
                setArguments(script.lua(), new LuaTable(), new LuaTable());
            }
        }
    }

    private ResultWriter createWriter(Invocation call) {
        return new ResultWriter(call, client.isResp3(), watchdog.getMemoryLimitBytes());
    }

    private static @Nullable Object invoke(Script script, LuaTable keys, LuaTable arguments) {
        LuaState lua = script.lua();
        if (script.kind() == Script.Kind.FUNCTION) {
            return lua.run(script.body(), keys, arguments);
        }
        setArguments(lua, keys, arguments);
        return lua.run(script.body(), Values.NONE);
    }

    private static void setArguments(LuaState lua, LuaTable keys, LuaTable arguments) {
        lua.getGlobals().setIgnoringReadOnly(Sandbox.KEYS, keys);
        lua.getGlobals().setIgnoringReadOnly(Sandbox.ARGV, arguments);
    }

    private static LuaTable toLuaList(Call call, int from, int to) {
        var items = new Object[to - from];
        for (int i = from; i < to; i++) {
            items[i - from] = call.arg(i).toLatin1();
        }
        return LuaTable.ofList(items);
    }

    /** SCRIPT KILL or FUNCTION KILL. */
    void kill(Script.Kind kind, Reply reply) {
        Script running = watchdog.script();
        if (running == null) {
            throw new CommandException("NOTBUSY No scripts in execution right now.");
        }
        if (client.hasWritten()) {
            throw new CommandException(
                    "UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.");
        }
        if (running.kind() != kind) {
            throw new CommandException(running.kind().busyError());
        }
        watchdog.kill();
        reply.ok();
    }
}
