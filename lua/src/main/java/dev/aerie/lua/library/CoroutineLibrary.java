package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.vm.Closure;
import dev.aerie.lua.vm.Coroutine;
import dev.aerie.lua.vm.VirtualMachine;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The {@code coroutine} library. */
final class CoroutineLibrary {
    private final VirtualMachine vm;

    CoroutineLibrary(LuaState lua) {
        vm = lua.getVm();
    }

    LuaTable createTable() {
        var table = new LuaTable();
        table.set("create", new Builtin(this::create));
        table.set("resume", new Builtin(CoroutineLibrary::resume));
        table.set("running", new Builtin(_ -> vm.getCurrentCoroutine()));
        table.set("status", new Builtin(arguments -> getStatusName(checkCoroutine(arguments))));
        table.set("wrap", new Builtin(arguments -> wrap(create(arguments))));
        table.set("yield", Coroutine.YIELD);
        return table;
    }

    private Coroutine create(Arguments arguments) {
        if (arguments.get(1) instanceof Closure body) {
            return new Coroutine(vm, body);
        }
        throw LuaError.badArgument(1, "Lua function expected");
    }

    private static Coroutine checkCoroutine(Arguments arguments) {
        if (arguments.get(1) instanceof Coroutine coroutine) {
            return coroutine;
        }
        throw LuaError.badArgument(1, "coroutine expected");
    }

    private static String getStatusName(Coroutine coroutine) {
        return coroutine.getStatus().name().toLowerCase(Locale.ROOT);
    }

    private static @Nullable Object resumeIfSuspended(
            Coroutine coroutine, @Nullable Object[] values) {
        if (coroutine.getStatus() != Coroutine.Status.SUSPENDED) {
            throw LuaError.of("cannot resume " + getStatusName(coroutine) + " coroutine");
        }
        return coroutine.resume(values);
    }

    private static Object resume(Arguments arguments) {
        Coroutine coroutine = checkCoroutine(arguments);
        try {
            return Values.appendResults(
                    Values.of(true), resumeIfSuspended(coroutine, arguments.getAllFrom(2)));
        } catch (LuaError error) {
            return Values.of(false, BaseLibrary.getValueOrRethrowFatal(error));
        }
    }

    private static Builtin wrap(Coroutine coroutine) {
        return new Builtin(arguments -> {
            try {
                return resumeIfSuspended(coroutine, arguments.getAllFrom(1));
            } catch (LuaError error) {
                Object value = BaseLibrary.getValueOrRethrowFatal(error);
                String message = Values.coerceToString(value);
                throw message == null ? LuaError.of(value) : LuaError.atCurrentLevel(message);
            }
        });
    }
}
