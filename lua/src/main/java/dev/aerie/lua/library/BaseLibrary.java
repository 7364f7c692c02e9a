package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.lua.text.CStrings;
import dev.aerie.lua.text.NumberParser;
import dev.aerie.lua.vm.GenericForIterator;
import dev.aerie.lua.vm.Operations;
import dev.aerie.lua.vm.ResourceBudget;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lua's basic library: the global functions. */
final class BaseLibrary {
    private static final Set<String> COLLECTOR_SETTINGS = Set.of("setpause", "setstepmul");

    private final LuaState lua;
    private final Operations operations;
    private final Map<String, Double> collectorSettings = new HashMap<>();

    BaseLibrary(LuaState lua) {
        this.lua = lua;
        operations = lua.getVm().getOperations();
    }

    void installIn(LuaTable globals) {
        globals.set("_G", globals);
        globals.set("_VERSION", "Lua 5.1");
        globals.set("assert", new Builtin(BaseLibrary::assertTruthy));
        globals.set("collectgarbage", new Builtin(this::collectGarbage));
        globals.set("error", new Builtin(BaseLibrary::raiseError));
        globals.set("gcinfo", new Builtin(_ -> Math.floor(getHeapKilobytes())));
        globals.set("getmetatable", new Builtin(this::getMetatable));
        globals.set(
                "ipairs",
                new Builtin(arguments ->
                        Values.of(GenericForIterator.IPAIRS_NEXT, arguments.checkTable(1), 0.0)));
        globals.set(
                "load",
                new Builtin(arguments ->
                        loadChunk(
                                readSource(arguments.checkFunction(1)),
                                arguments.optString(2, "=(load)"))));
        globals.set(
                "loadstring",
                new Builtin(arguments ->
                        loadChunk(
                                arguments.checkString(1),
                                arguments.optString(2, arguments.checkString(1)))));
        globals.set("next", GenericForIterator.NEXT);
        globals.set(
                "pairs",
                new Builtin(arguments ->
                        Values.of(GenericForIterator.NEXT, arguments.checkTable(1), null)));
        globals.set("pcall", new Builtin(this::protectedCall));
        globals.set(
                "rawequal",
                new Builtin(arguments ->
                        Values.rawEquals(arguments.checkAny(1), arguments.checkAny(2))));
        globals.set(
                "rawget",
                new Builtin(arguments -> arguments.checkTable(1).get(arguments.checkAny(2))));
        globals.set("rawset", new Builtin(BaseLibrary::rawSet));
        globals.set("select", new Builtin(BaseLibrary::select));
        globals.set("setmetatable", new Builtin(this::setMetatable));
        globals.set("tonumber", new Builtin(BaseLibrary::toNumber));
        globals.set("tostring", new Builtin(this::toLuaString));
        globals.set("type", new Builtin(arguments -> Values.getTypeName(arguments.checkAny(1))));
        globals.set("unpack", new Builtin(this::unpack));
        globals.set("xpcall", new Builtin(this::callWithHandler));
    }

    /** Returns the error value of a catchable {@code error}, and rethrows a fatal one. */
    static @Nullable Object getValueOrRethrowFatal(LuaError error) {
        if (error.isFatal()) {
            throw error;
        }
        return error.getValue();
    }

    private static Object assertTruthy(Arguments arguments) {
        if (!Values.isTruthy(arguments.checkAny(1))) {
            throw LuaError.atCurrentLevel(
                    CStrings.truncateAtNul(arguments.optString(2, "assertion failed!")));
        }
        return arguments.getAllFrom(1);
    }

    private static Object raiseError(Arguments arguments) {
        int level = arguments.optInt(2, 1);
        String message = Values.coerceToString(arguments.get(1));
        throw message != null && level > 0
                ? LuaError.atLevel(message, level)
                : LuaError.of(arguments.get(1));
    }

    private Object protectedCall(Arguments arguments) {
        Object function = arguments.checkAny(1);
        try {
            return Values.appendResults(
                    Values.of(true), lua.call(function, arguments.getAllFrom(2)));
        } catch (LuaError error) {
            return Values.of(false, getValueOrRethrowFatal(error));
        }
    }

    /**
     * Implements {@code xpcall}. The handler runs after unwinding, which is unobservable without
     * {@code debug}.
     */
    private Object callWithHandler(Arguments arguments) {
        Object handler = arguments.checkAny(2);
        try {
            return Values.appendResults(Values.of(true), lua.call(arguments.get(1)));
        } catch (LuaError error) {
            Object value = getValueOrRethrowFatal(error);
            try {
                return Values.of(false, Values.getFirstResult(lua.call(handler, value)));
            } catch (LuaError handlerError) {
                getValueOrRethrowFatal(handlerError);
                return Values.of(false, "error in error handling");
            }
        }
    }

    /** The JVM manages garbage collection, so the options that control it have no effect. */
    private Object collectGarbage(Arguments arguments) {
        String option = arguments.optString(1, "collect");
        if (COLLECTOR_SETTINGS.contains(option)) {
            return Objects.requireNonNullElse(
                    collectorSettings.put(option, (double) arguments.optInt(2, 0)), 200.0);
        }
        return switch (option) {
            case "count" -> getHeapKilobytes();
            case "step" -> true;
            case "collect", "stop", "restart" -> 0.0;
            default -> throw LuaError.badArgument(1, "invalid option '" + option + "'");
        };
    }

    private static double getHeapKilobytes() {
        return (double) ResourceBudget.getUsedHeapBytes() / 1024;
    }

    private @Nullable Object getMetatable(Arguments arguments) {
        Object protectedValue = operations.getMetamethod(arguments.checkAny(1), "__metatable");
        return protectedValue != null ? protectedValue : operations.getMetatable(arguments.get(1));
    }

    private Object setMetatable(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        if (arguments.getCount() < 2
                || !(arguments.get(2) == null || arguments.get(2) instanceof LuaTable)) {
            throw LuaError.badArgument(2, "nil or table expected");
        }
        if (operations.getMetamethod(table, "__metatable") != null) {
            throw LuaError.atCurrentLevel("cannot change a protected metatable");
        }
        table.setMetatable((LuaTable) arguments.get(2));
        return table;
    }

    private static Object rawSet(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        table.set(arguments.checkAny(2), arguments.checkAny(3));
        return table;
    }

    private String readSource(LuaFunction reader) {
        var source = new ByteStringBuilder(lua);
        while (true) {
            Object fragment = Values.getFirstResult(lua.call(reader));
            if (fragment == null || "".equals(fragment)) {
                return source.toString();
            }
            String text = Values.coerceToString(fragment);
            if (text == null) {
                throw LuaError.atCurrentLevel("reader function must return a string");
            }
            source.append(text);
        }
    }

    private Object loadChunk(String source, String chunkName) {
        lua.reserveMemory(source.length());
        try {
            return lua.load(source, chunkName);
        } catch (LuaError error) {
            return Values.of(null, getValueOrRethrowFatal(error));
        }
    }

    private static Object select(Arguments arguments) {
        int count = arguments.getCount() - 1;
        if (arguments.get(1) instanceof String text && text.startsWith("#")) {
            return (double) count;
        }
        int position = arguments.checkInt(1);
        if (position == 0 || position < -count) {
            throw LuaError.badArgument(1, "index out of range");
        }
        return arguments.getAllFrom(
                1 + (position < 0 ? count + 1 + position : Math.min(position, count + 1)));
    }

    private static @Nullable Object toNumber(Arguments arguments) {
        int base = arguments.optInt(2, 10);
        if (base == 10) {
            return Values.coerceToNumber(arguments.checkAny(1));
        }
        String text = arguments.checkString(1);
        if (base < Character.MIN_RADIX || base > Character.MAX_RADIX) {
            throw LuaError.badArgument(2, "base out of range");
        }
        return NumberParser.parse(text, base);
    }

    private @Nullable Object toLuaString(Arguments arguments) {
        Object value = arguments.checkAny(1);
        Object handler = operations.getMetamethod(value, "__tostring");
        return handler == null
                ? Values.toDisplayString(value)
                : Values.getFirstResult(lua.call(handler, value));
    }

    private Object unpack(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        int first = arguments.optInt(2, 1);
        long count = Math.max(0, (long) arguments.optInt(3, table.length()) - first + 1);
        if (count + arguments.getCount() > StandardLibraries.MAX_VALUES) {
            throw LuaError.atCurrentLevel("too many results to unpack");
        }
        lua.chargeSteps(count);
        @Nullable Object[] items = new Object[(int) count];
        for (int i = 0; i < items.length; i++) {
            items[i] = table.get(first + i);
        }
        return items;
    }
}
