package dev.aerie.redis.scripting;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.text.CStrings;

/** Creates and reads Lua error tables: tables with the field {@code err}. */
final class ErrorTables {
    static final String MESSAGE = "err";

    /**
     * Marks an error that the error statistics have counted, so that returning it does not count
     * again.
     */
    private static final String COUNTED = "ignore_error_stats_update";

    private ErrorTables() {}

    static LuaTable of(String reply) {
        return LuaTable.of(MESSAGE, reply);
    }

    static LuaTable createCounted(String reply) {
        var table = new LuaTable(0, 2);
        table.set(MESSAGE, reply);
        table.set(COUNTED, true);
        return table;
    }

    static boolean isCounted(LuaTable table) {
        return Values.isTruthy(table.get(COUNTED));
    }

    /** An error of the {@code redis} table's own functions. */
    static LuaError createError(String message) {
        return LuaError.of(of("ERR " + message));
    }

    /**
     * Converts the argument of {@code redis.error_reply}. A message of one word gets the code ERR.
     */
    static LuaTable fromScript(String text) {
        String message = CStrings.truncateAtNul(text.startsWith("-") ? text.substring(1) : text);
        int space = message.indexOf(' ');
        String code = space < 0 ? "ERR" : message.substring(0, space);
        return of(
                code
                        + " "
                        + stripTrailingLineBreaks(
                                message.substring(space + 1).replaceFirst("^[\r\n]+", "")));
    }

    static String stripTrailingLineBreaks(String text) {
        int end = text.length();
        while (end > 0 && (text.charAt(end - 1) == '\r' || text.charAt(end - 1) == '\n')) {
            end--;
        }
        return text.substring(0, end);
    }

    /** Returns the error reply for the value that {@code error} carries. */
    static String toErrorReply(LuaError error) {
        if (!(error.getValue() instanceof LuaTable table)) {
            return "ERR " + CStrings.truncateAtNul(Values.toDisplayString(error.getValue()));
        }
        String message = Values.coerceToString(table.get(MESSAGE));
        return message == null ? "ERR unknown error" : CStrings.truncateAtNul(message);
    }
}
