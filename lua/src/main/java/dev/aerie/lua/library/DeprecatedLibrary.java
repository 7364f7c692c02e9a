package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.LuaUserdata;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.vm.Closure;
import dev.aerie.lua.vm.VirtualMachine;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The global functions that Lua 5.2 removed: {@code getfenv}, {@code setfenv} and {@code newproxy}.
 */
final class DeprecatedLibrary {
    private final VirtualMachine vm;

    DeprecatedLibrary(LuaState lua) {
        vm = lua.getVm();
    }

    void installIn(LuaTable globals) {
        vm.enableFunctionEnvironments();
        globals.set("getfenv", new Builtin(this::getEnvironment));
        globals.set("setfenv", new Builtin(this::setEnvironment));
        globals.set("newproxy", new Builtin(DeprecatedLibrary::createProxy));
    }

    private Object getEnvironment(Arguments arguments) {
        Closure closure = findClosure(arguments.get(1), () -> arguments.optInt(1, 1));
        return closure == null ? vm.getGlobals() : vm.getEnvironment(closure);
    }

    private Object setEnvironment(Arguments arguments) {
        LuaTable environment = arguments.checkTable(2);
        Closure closure = findClosure(arguments.get(1), () -> arguments.checkInt(1));
        if (closure == null) {
            throw LuaError.atCurrentLevel("'setfenv' cannot change environment of given object");
        }
        closure.setEnvironment(environment);
        return closure;
    }

    /** Resolves a function or a stack level. Returns null for a builtin, and for level 0. */
    private @Nullable Closure findClosure(@Nullable Object function, IntSupplier levelArgument) {
        if (function instanceof LuaFunction) {
            return function instanceof Closure closure ? closure : null;
        }
        int level = levelArgument.getAsInt();
        if (level < 0) {
            throw LuaError.badArgument(1, "level must be non-negative");
        }
        Closure closure = level == 0 ? null : vm.findCaller(level);
        if (level > 0 && closure == null) {
            throw LuaError.badArgument(1, "invalid level");
        }
        return closure;
    }

    private static Object createProxy(Arguments arguments) {
        return switch (arguments.get(1)) {
            case null -> new LuaUserdata(null);
            case Boolean hasMetatable -> new LuaUserdata(hasMetatable ? new LuaTable() : null);
            case LuaUserdata proxy when proxy.getMetatable() != null ->
                    new LuaUserdata(proxy.getMetatable());
            default -> throw LuaError.badArgument(1, "boolean or proxy expected");
        };
    }
}
