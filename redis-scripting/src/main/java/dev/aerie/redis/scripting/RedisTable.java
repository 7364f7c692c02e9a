package dev.aerie.redis.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import dev.aerie.redis.core.runtime.Version;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.log.LogLevel;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Builds the table {@code redis}. */
final class RedisTable {
    private static final List<LogLevel> LOG_LEVELS =
            List.of(LogLevel.DEBUG, LogLevel.VERBOSE, LogLevel.NOTICE, LogLevel.WARNING);
    private static final int TO_FILE = 1;
    private static final int TO_REPLICAS = 2;

    private final Log log;
    private final LuaTable table = new LuaTable();

    RedisTable(Log log) {
        this.log = log;
        table.set("log", new Builtin(this::log));
        LOG_LEVELS.forEach(level ->
                table.set(("LOG_" + level.name()).intern(), (double) LOG_LEVELS.indexOf(level)));
        table.set("REDIS_VERSION", Version.REDIS);
        table.set(
                "REDIS_VERSION_NUM",
                (double)
                        Arrays.stream(Version.REDIS.split("\\.", -1))
                                .mapToInt(Integer::parseInt)
                                .reduce(0, (high, low) -> high << Byte.SIZE | low));
    }

    LuaTable forLoading(Builtin registerFunction) {
        table.set("register_function", registerFunction);
        return table;
    }

    LuaTable forRunning(LuaState lua, ScriptClient client, Script.Kind kind) {
        table.set(
                "call",
                new Builtin(in -> {
                    Object result = client.call(lua, in);
                    if (client.hasFailed()) {
                        throw LuaError.of(result);
                    }
                    return result;
                }));
        table.set("pcall", new Builtin(in -> client.call(lua, in)));
        table.set("acl_check_cmd", new Builtin(in -> client.isPermitted(lua, in)));
        table.set("error_reply", new Builtin(in -> createReplyTable(in, ErrorTables::fromScript)));
        table.set(
                "status_reply",
                new Builtin(
                        in -> createReplyTable(in, text -> LuaTable.of(LuaReply.STATUS, text))));
        table.set("sha1hex", new Builtin(in -> sha1Hex(lua, in)));
        table.set("setresp", new Builtin(in -> setProtocol(client, in)));
        table.set("set_repl", new Builtin(in -> setTargets(client, in)));
        table.set("REPL_NONE", 0.0);
        table.set("REPL_AOF", (double) TO_FILE);
        table.set("REPL_REPLICA", (double) TO_REPLICAS);
        table.set("REPL_SLAVE", (double) TO_REPLICAS);
        table.set("REPL_ALL", (double) (TO_FILE | TO_REPLICAS));
        if (kind == Script.Kind.SCRIPT) {
            // As in Redis outside its debugger, and since it has replicated only effects.
            table.set("breakpoint", new Builtin(_ -> false));
            table.set("debug", new Builtin(_ -> Values.NONE));
            table.set("replicate_commands", new Builtin(_ -> true));
        }
        return table;
    }

    private static LuaTable createReplyTable(Arguments in, Function<String, LuaTable> reply) {
        return in.getCount() == 1 && in.get(1) instanceof String text
                ? reply.apply(text)
                : ErrorTables.of("ERR wrong number or type of arguments");
    }

    private static String sha1Hex(LuaState lua, Arguments in) {
        if (in.getCount() != 1) {
            throw ErrorTables.createError("wrong number of arguments");
        }
        String text = Objects.requireNonNullElse(Values.coerceToString(in.get(1)), "");
        lua.reserveMemory(text.length());
        return Sha1.of(text);
    }

    private static int getSingleIntArgument(Arguments in, String function) {
        if (in.getCount() != 1) {
            throw ErrorTables.createError("redis." + function + "() requires one argument.");
        }
        return Objects.requireNonNullElse(Values.coerceToNumber(in.get(1)), 0.0).intValue();
    }

    private static Object setProtocol(ScriptClient client, Arguments in) {
        int version = getSingleIntArgument(in, "setresp");
        if (version != 2 && version != 3) {
            throw ErrorTables.createError("RESP version must be 2 or 3.");
        }
        client.setResp3(version == 3);
        return Values.NONE;
    }

    private static Object setTargets(ScriptClient client, Arguments in) {
        int targets = getSingleIntArgument(in, "set_repl");
        if ((targets & ~(TO_FILE | TO_REPLICAS)) != 0) {
            throw ErrorTables.createError(
                    "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
        }
        client.propagateTo((targets & TO_FILE) != 0, (targets & TO_REPLICAS) != 0);
        return Values.NONE;
    }

    private Object log(Arguments in) {
        if (in.getCount() < 2) {
            throw ErrorTables.createError("redis.log() requires two arguments or more.");
        }
        Double level = Values.coerceToNumber(in.get(1));
        if (level == null) {
            throw ErrorTables.createError("First argument must be a number (log level).");
        }
        if (level.intValue() < 0 || level.intValue() >= LOG_LEVELS.size()) {
            throw ErrorTables.createError("Invalid log level.");
        }
        String message =
                Arrays.stream(in.getAllFrom(2))
                        .map(Values::coerceToString)
                        .filter(Objects::nonNull)
                        .collect(Collectors.joining(" "));
        log.write(
                LOG_LEVELS.get(level.intValue()), new String(message.getBytes(ISO_8859_1), UTF_8));
        return Values.NONE;
    }
}
