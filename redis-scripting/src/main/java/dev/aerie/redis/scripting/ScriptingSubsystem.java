package dev.aerie.redis.scripting;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.memory.MemoryAccounting;
import dev.aerie.redis.core.memory.MemoryAdmission;
import dev.aerie.redis.core.memory.MemoryBudget;
import dev.aerie.redis.core.monitoring.Monitors;
import dev.aerie.redis.core.processor.BusyEventProcessor;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.processor.CommandExecutor;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.PersistenceSubsystem;
import dev.aerie.redis.persistence.load.RdbVersionCheck;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.persistence.snapshot.PersistedLibraries;
import java.util.Set;

/** Wires Lua scripts and functions. The Lua states are made when they are first needed. */
public final class ScriptingSubsystem implements Subsystem {
    @Override
    public Set<Class<? extends Subsystem>> getDependencies() {
        return Set.of(PersistenceSubsystem.class);
    }

    @Override
    public void install(ServiceRegistry services) {
        var commands = services.get(CommandTable.class);
        var info = services.get(InfoRegistry.class);
        var memory = services.get(MemoryAccounting.class);

        ScriptRunner runner = createRunner(services);
        var scripts = new ScriptCache(runner, info);
        var functions = new FunctionRegistry(runner);
        new EvalCommands(runner, scripts).register(commands);
        new FunctionCommands(
                        runner,
                        functions,
                        services.get(DumpPayloads.class),
                        services.get(RdbVersionCheck.class))
                .register(commands);
        services.get(PersistedLibraries.class).setRegistry(functions);
        memory.add("lua.caches", () -> scripts.sourceBytes() + scripts.codeBytes());
        memory.add("functions.caches", () -> functions.sourceBytes() + functions.codeBytes());
        info.section("memory", fields -> describeMemory(fields, scripts, functions));
    }

    private static ScriptRunner createRunner(ServiceRegistry services) {
        var settings = services.get(SettingRegistry.class);
        var log = services.get(Log.class);
        var clock = services.get(Clock.class);
        var debug = services.get(DebugSubcommands.class);
        var budget = services.get(MemoryBudget.class);

        var check =
                new ScriptCallCheck(
                        services.get(CommandAdmission.class),
                        services.get(AccessControl.class),
                        debug);
        var client =
                new ScriptClient(
                        services.get(ClientRegistry.class).createInternal(),
                        new LuaReply(services.get(ServerStats.class), budget),
                        services.get(InvocationFactory.class),
                        check,
                        services.get(CommandExecutor.class),
                        services.get(Propagation.class),
                        services.get(MemoryAdmission.class),
                        clock);
        var memory = new ScriptMemory(budget, services.get(CallContext.class), settings);
        var watchdog =
                new ScriptWatchdog(
                        services.get(BusyEventProcessor.class),
                        services.get(Shutdown.class),
                        services.get(Lifecycle.class),
                        memory,
                        client::hasWritten,
                        clock,
                        settings,
                        log);
        return new ScriptRunner(
                client,
                watchdog,
                new Sandbox(clock, settings, log),
                services.get(Monitors.class),
                debug);
    }

    private static void describeMemory(
            InfoFields fields, ScriptCache scripts, FunctionRegistry functions) {

        fields.addBytes("used_memory_lua", scripts.codeBytes())
                .add("used_memory_vm_eval", scripts.codeBytes())
                .add("used_memory_scripts_eval", scripts.sourceBytes())
                .add("number_of_cached_scripts", scripts.count())
                .add("number_of_functions", functions.getFunctionCount())
                .add("number_of_libraries", functions.libraries().size())
                .add("used_memory_vm_functions", functions.codeBytes())
                .addBytes("used_memory_vm_total", scripts.codeBytes() + functions.codeBytes())
                .add("used_memory_functions", functions.sourceBytes())
                .addBytes("used_memory_scripts", scripts.sourceBytes() + functions.sourceBytes());
    }
}
