package dev.aerie.redis.scripting;

import static java.util.Objects.requireNonNull;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.library.StandardLibraries;
import dev.aerie.lua.state.LuaState;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.log.Log;

/**
 * Builds the global environment of scripts. It is read-only, and reading an undefined global is an
 * error.
 */
final class Sandbox {
    static final String KEYS = "KEYS";
    static final String ARGV = "ARGV";

    private final Clock clock;
    private final Log log;
    private final Setting<Boolean> hasDeprecatedApi;

    Sandbox(Clock clock, Settings settings, Log log) {
        hasDeprecatedApi =
                Setting.ofBoolean("lua-enable-deprecated-api", false)
                        .alias("lua-enable-insecure-api")
                        .with(Setting.Trait.HIDDEN, Setting.Trait.IMMUTABLE)
                        .summary(
                                "Gives scripts getfenv, setfenv and newproxy. They are then never compiled to JVM bytecode.")
                        .declareIn(settings);
        this.clock = clock;
        this.log = log;
    }

    LuaState installGlobals(LuaState lua, Script.Kind kind, ScriptClient client) {
        StandardLibraries.install(lua, clock::nanoTime);
        if (hasDeprecatedApi.get()) {
            StandardLibraries.installDeprecated(lua);
        }
        LuaTable globals = lua.getGlobals();
        globals.set("pcall", createUnwrappingPcall((Builtin) requireNonNull(globals.get("pcall"))));
        addApi(globals, new RedisTable(log).forRunning(lua, client, kind));
        StandardLibraries.freeze(lua);
        return lua;
    }

    LuaTable createLoadingGlobals(Builtin registerFunction) {
        LuaTable api = new RedisTable(log).forLoading(registerFunction);
        api.setMetatable(createStrictMetatable());
        var globals = new LuaTable();
        addApi(globals, api);
        return globals.freeze();
    }

    private static void addApi(LuaTable globals, LuaTable api) {
        globals.set("redis", api);
        globals.set("server", api);
        globals.setMetatable(createStrictMetatable());
    }

    private static LuaTable createStrictMetatable() {
        return LuaTable.of(
                "__index",
                new Builtin(in -> {
                    String name = Values.coerceToString(in.get(2));
                    throw LuaError.atCurrentLevel(
                            name == null
                                    ? "Second argument to luaProtectedTableError must be a string or number"
                                    : "Script attempted to access nonexistent global variable '"
                                            + name
                                            + "'");
                }));
    }

    /** Commands fail with a table, but scripts expect {@code pcall} to give them a string. */
    private static Builtin createUnwrappingPcall(Builtin pcall) {
        return new Builtin(in -> {
            Object results =
                    pcall.getBody()
                            .call(pcall, in.getCount() == 0 ? new Object[1] : in.getAllFrom(1));
            if (!Values.isTruthy(Values.getFirstResult(results))
                    && Values.getResult(results, 1) instanceof LuaTable error
                    && Values.coerceToString(error.get(ErrorTables.MESSAGE)) != null) {
                return Values.of(false, error.get(ErrorTables.MESSAGE));
            }
            return results;
        });
    }
}
