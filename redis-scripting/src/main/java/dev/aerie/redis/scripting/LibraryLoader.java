package dev.aerie.redis.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.redis.api.Errors;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compiles libraries in one Lua state, and runs their code to register their functions. */
final class LibraryLoader {
    private static final Pattern NAME = Pattern.compile("\\w+");
    private static final String BAD_NAME =
            "Library names can only contain letters, numbers, or underscores(_) and must be at least one character long";

    private final ScriptWatchdog watchdog;
    private final LuaState lua;
    private final LuaTable loadingGlobals;

    /** The functions that the loading library has registered. */
    private @Nullable Map<String, Library.RegisteredFunction> functions;

    LibraryLoader(ScriptRunner runner) {
        watchdog = runner.watchdog();
        lua = runner.newSandbox(Script.Kind.FUNCTION);
        loadingGlobals = runner.newLoadingGlobals(new Builtin(this::register));
    }

    /** Parses and validates the first line of {@code source}. */
    static Shebang parseShebang(String source) {
        if (!Shebang.isPresent(source)) {
            boolean hasByteOrderMark =
                    source.startsWith(new String("\uFEFF".getBytes(UTF_8), ISO_8859_1));
            throw Errors.of(
                    "Missing library metadata"
                            + (hasByteOrderMark ? ": the code starts with a byte-order mark" : ""));
        }
        Shebang shebang = Shebang.parse(source, "library metadata", "Invalid library metadata");
        if (!NAME.matcher(shebang.libraryName()).matches()) {
            throw Errors.of(BAD_NAME);
        }
        if (!shebang.engine().equalsIgnoreCase("lua")) {
            throw Errors.of("Engine '" + shebang.engine() + "' not found");
        }
        return shebang;
    }

    /**
     * {@code hasTimeout} is false for a library that was accepted before, which a pause must not
     * lose.
     */
    Library load(String source, Shebang shebang, boolean hasTimeout) {
        LuaFunction code;
        try {
            code = lua.load(shebang.code(), "@user_function");
        } catch (LuaError error) {
            throw Errors.of("Error compiling function: " + error.getMessage());
        }
        Map<String, Library.RegisteredFunction> registered = new LinkedHashMap<>();
        functions = registered;
        try {
            if (hasTimeout) {
                watchdog.beginLoad();
            }
            lua.runWithGlobals(loadingGlobals, code);
        } catch (LuaError error) {
            throw Errors.of("Error registering functions: " + ErrorTables.toErrorReply(error));
        } finally {
            watchdog.end();
            functions = null;
        }
        if (registered.isEmpty()) {
            throw Errors.of("No functions registered");
        }
        return new Library(
                shebang.libraryName(), source, registered, LuaState.estimateNestedCodeBytes(code));
    }

    private Object register(Arguments in) {
        if (functions == null) {
            throw ErrorTables.createError(
                    "redis.register_function can only be called on FUNCTION LOAD command");
        }
        Library.RegisteredFunction member =
                switch (in.getCount()) {
                    case 1 -> fromNamedArguments(in.get(1));
                    case 2 ->
                            createFunction(
                                    requireString(in.get(1), "first argument to"),
                                    requireFunction(in.get(2), "second argument to"),
                                    Set.of(),
                                    null);
                    default ->
                            throw ErrorTables.createError(
                                    "wrong number of arguments to redis.register_function");
                };
        if (!NAME.matcher(member.script().name()).matches()) {
            throw ErrorTables.createError(BAD_NAME);
        }
        functions.put(Library.normalizeName(member.script().name()), member);
        return Values.NONE;
    }

    private Library.RegisteredFunction fromNamedArguments(@Nullable Object argument) {
        if (!(argument instanceof LuaTable table)) {
            throw ErrorTables.createError(
                    "calling redis.register_function with a single argument is only applicable to Lua table (representing named arguments).");
        }
        String name = null;
        String description = null;
        LuaFunction callback = null;
        Set<ScriptFlag> flags = Set.of();
        for (int index = table.next(0); index != LuaTable.END; index = table.next(index)) {
            String key = Values.coerceToString(table.getKeyAt(index));
            Object value = table.getValueAt(index);
            switch (key == null ? "" : key.toLowerCase(Locale.ROOT)) {
                case "function_name" ->
                        name = requireString(value, "function_name argument given to");
                case "description" ->
                        description = requireString(value, "description argument given to");
                case "callback" -> callback = requireFunction(value, "callback argument given to");
                case "flags" -> flags = parseFlags(value);
                default ->
                        throw ErrorTables.createError(
                                key == null
                                        ? "named argument key given to redis.register_function is not a string"
                                        : "unknown argument given to redis.register_function");
            }
        }
        if (name == null || callback == null) {
            throw ErrorTables.createError(
                    "redis.register_function must get a "
                            + (name == null ? "function name" : "callback")
                            + " argument");
        }
        return createFunction(name, callback, flags, description);
    }

    private Library.RegisteredFunction createFunction(
            String name,
            LuaFunction callback,
            Set<ScriptFlag> flags,
            @Nullable String description) {
        return new Library.RegisteredFunction(
                new Script(Script.Kind.FUNCTION, name, lua, callback, flags), description);
    }

    private static String requireString(@Nullable Object value, String role) {
        String text = Values.coerceToString(value);
        if (text == null) {
            throw ErrorTables.createError(role + " redis.register_function must be a string");
        }
        return text;
    }

    private static LuaFunction requireFunction(@Nullable Object value, String role) {
        if (value instanceof LuaFunction function) {
            return function;
        }
        throw ErrorTables.createError(role + " redis.register_function must be a function");
    }

    private static Set<ScriptFlag> parseFlags(@Nullable Object value) {
        if (!(value instanceof LuaTable names)) {
            throw ErrorTables.createError(
                    "flags argument to redis.register_function must be a table representing function flags");
        }
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (int i = 1; names.get(i) != null; i++) {
            ScriptFlag flag =
                    names.get(i) instanceof String name
                            ? ScriptFlag.findByText(name.toLowerCase(Locale.ROOT))
                            : null;
            if (flag == null) {
                throw ErrorTables.createError("unknown flag given");
            }
            flags.add(flag);
        }
        return flags;
    }
}
