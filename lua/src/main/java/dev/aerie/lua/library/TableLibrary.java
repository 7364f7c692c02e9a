package dev.aerie.lua.library;

import dev.aerie.lua.Arguments;
import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import org.jspecify.annotations.Nullable;

/** The {@code table} library. */
final class TableLibrary {
    private final LuaState lua;

    TableLibrary(LuaState lua) {
        this.lua = lua;
    }

    LuaTable createTable() {
        var table = new LuaTable();
        table.set("concat", new Builtin(this::concat));
        table.set("foreach", new Builtin(this::forEachField));
        table.set("foreachi", new Builtin(this::forEachItem));
        table.set("getn", new Builtin(arguments -> (double) arguments.checkTable(1).length()));
        table.set("insert", new Builtin(this::insert));
        table.set("maxn", new Builtin(this::findMaxKey));
        table.set("remove", new Builtin(this::remove));
        table.set("setn", new Builtin(TableLibrary::setLength));
        table.set("sort", new Builtin(this::sort));
        return table;
    }

    private String concat(Arguments arguments) {
        String separator = arguments.optString(2, "");
        LuaTable table = arguments.checkTable(1);
        int first = arguments.optInt(3, 1);
        int last = arguments.optInt(4, table.length());
        var out = new ByteStringBuilder(lua);
        for (long i = first; i <= last; i++) {
            lua.chargeSteps(1);
            Object item = table.get((int) i);
            String text = Values.coerceToString(item);
            if (text == null) {
                throw LuaError.atCurrentLevel(
                        "invalid value ("
                                + Values.getTypeName(item)
                                + ") at index "
                                + i
                                + " in table for 'concat'");
            }
            out.append(i == first ? "" : separator).append(text);
        }
        return out.toString();
    }

    private Object forEachField(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        LuaFunction visitor = arguments.checkFunction(2);
        for (int cursor = table.next(0); cursor != LuaTable.END; cursor = table.next(cursor)) {
            Object result = callVisitor(visitor, table.getKeyAt(cursor), table.getValueAt(cursor));
            if (result != null) {
                return result;
            }
        }
        return Values.NONE;
    }

    private Object forEachItem(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        LuaFunction visitor = arguments.checkFunction(2);
        for (int i = 1, length = table.length(); i <= length; i++) {
            Object result = callVisitor(visitor, (double) i, table.get(i));
            if (result != null) {
                return result;
            }
        }
        return Values.NONE;
    }

    private @Nullable Object callVisitor(LuaFunction visitor, Object key, @Nullable Object value) {
        lua.chargeSteps(1);
        return Values.getFirstResult(lua.call(visitor, key, value));
    }

    private Object insert(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        if (arguments.getCount() == 2) {
            table.append(arguments.get(2));
        } else if (arguments.getCount() == 3) {
            int position = arguments.checkInt(2);
            for (int i = table.length(); i >= position && i != Integer.MIN_VALUE; i--) {
                lua.chargeSteps(1);
                table.set(i + 1.0, table.get(i));
            }
            table.set(position, arguments.get(3));
        } else {
            throw LuaError.atCurrentLevel("wrong number of arguments to 'insert'");
        }
        return Values.NONE;
    }

    private @Nullable Object remove(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        int length = table.length();
        int position = arguments.optInt(2, length);
        if (position < 1 || position > length) {
            return Values.NONE;
        }
        Object removed = table.get(position);
        for (int i = position; i < length; i++) {
            lua.chargeSteps(1);
            table.set(i, table.get(i + 1));
        }
        table.set(length, null);
        return removed;
    }

    private Object findMaxKey(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        double maxKey = 0;
        for (int cursor = table.next(0); cursor != LuaTable.END; cursor = table.next(cursor)) {
            lua.chargeSteps(1);
            if (table.getKeyAt(cursor) instanceof Double key) {
                maxKey = Math.max(maxKey, key);
            }
        }
        return maxKey;
    }

    private static Object setLength(Arguments arguments) {
        arguments.checkTable(1);
        throw LuaError.atCurrentLevel("'setn' is obsolete");
    }

    private Object sort(Arguments arguments) {
        LuaTable table = arguments.checkTable(1);
        new Quicksort(lua, table, arguments.get(2) == null ? null : arguments.checkFunction(2))
                .sort(1, table.length());
        return Values.NONE;
    }
}
