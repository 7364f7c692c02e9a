package dev.aerie.lua.library;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.state.LuaState;
import java.util.function.LongSupplier;

/**
 * Installs the libraries available to scripts. None of them accesses files, the network or Java.
 */
public final class StandardLibraries {
    /**
     * The limit on the total of a builtin's arguments and results, as {@code LUAI_MAXCSTACK} in PUC
     * Lua.
     */
    static final int MAX_VALUES = 8000;

    /** The recursion limit of decoders and encoders, regardless of their settings. */
    static final int MAX_NESTING = 2000;

    private StandardLibraries() {}

    /**
     * Adds the base functions, coroutine, string, table, math, {@code os.clock}, bit, cjson,
     * cmsgpack and struct to the globals.
     *
     * @param nanoTime the time source of {@code os.clock}
     */
    public static void install(LuaState lua, LongSupplier nanoTime) {
        LuaTable globals = lua.getGlobals();
        new BaseLibrary(lua).installIn(globals);
        LuaTable string = new StringLibrary(lua).createTable();
        lua.getVm().getStringMetatable().set("__index", string);
        globals.set("string", string);
        globals.set("coroutine", new CoroutineLibrary(lua).createTable());
        globals.set("table", new TableLibrary(lua).createTable());
        globals.set("math", new MathLibrary().createTable());
        globals.set("bit", BitLibrary.createTable());
        globals.set("cjson", new JsonLibrary(lua).createTable());
        globals.set("cmsgpack", new MessagePackLibrary(lua).createTable());
        globals.set("struct", new StructLibrary(lua).createTable());
        long start = nanoTime.getAsLong();
        globals.set(
                "os",
                LuaTable.of(
                        "clock", new Builtin(_ -> (double) (nanoTime.getAsLong() - start) / 1e9)));
    }

    /**
     * Adds {@code getfenv}, {@code setfenv} and {@code newproxy}. No function is compiled
     * afterwards.
     */
    public static void installDeprecated(LuaState lua) {
        new DeprecatedLibrary(lua).installIn(lua.getGlobals());
    }

    /** Makes the globals and every library read-only, so that no state persists between runs. */
    public static void freeze(LuaState lua) {
        lua.getGlobals().freeze();
        lua.getVm().getStringMetatable().freeze();
    }
}
