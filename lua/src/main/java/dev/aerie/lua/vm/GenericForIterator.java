package dev.aerie.lua.vm;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import org.jspecify.annotations.Nullable;

/**
 * The state of a generic {@code for} loop. For {@code pairs} and {@code ipairs} it traverses the
 * table directly, without calls.
 */
public final class GenericForIterator {
    public static final Builtin NEXT =
            new Builtin(arguments -> {
                LuaTable table = arguments.checkTable(1);
                int cursor = table.next(table.findCursor(arguments.get(2)));
                return cursor == LuaTable.END
                        ? null
                        : Values.of(table.getKeyAt(cursor), table.getValueAt(cursor));
            });

    /** The iterator function that {@code ipairs} returns. */
    public static final Builtin IPAIRS_NEXT =
            new Builtin(arguments -> {
                int position = arguments.checkInt(2) + 1;
                Object item = arguments.checkTable(1).get(position);
                return item == null ? Values.NONE : Values.of((double) position, item);
            });

    private final @Nullable Object function;
    private final @Nullable Object state;

    /** The table to traverse directly, or null if {@code function} must be called. */
    private final @Nullable LuaTable table;

    private @Nullable Object results;
    private int cursor;

    public GenericForIterator(
            @Nullable Object function, @Nullable Object state, @Nullable Object control) {
        this.function = function;
        this.state = state;
        results = control;
        boolean isTableTraversal =
                function == NEXT
                        ? control == null
                        : function == IPAIRS_NEXT && Values.rawEquals(control, 0.0);
        table = isTableTraversal && state instanceof LuaTable stateTable ? stateTable : null;
    }

    /** Advances to the next iteration, and returns whether there is one. */
    public boolean advance(VirtualMachine vm) {
        if (table == null) {
            results = vm.callNested(function, state, Values.getFirstResult(results));
            return Values.getFirstResult(results) != null;
        }
        if (function == NEXT) {
            cursor = table.next(cursor);
            return cursor != LuaTable.END;
        }
        return table.get(++cursor) != null;
    }

    /** Returns the value of the first loop variable. */
    public @Nullable Object getKey() {
        if (table == null) {
            return Values.getFirstResult(results);
        }
        return function == NEXT ? table.getKeyAt(cursor) : (Object) (double) cursor;
    }

    /**
     * Returns the value of the loop variable at the 0-based {@code index}, which must be at least
     * 1.
     */
    public @Nullable Object getValue(int index) {
        if (table == null) {
            return Values.getResult(results, index);
        }
        return index > 1 ? null : function == NEXT ? table.getValueAt(cursor) : table.get(cursor);
    }
}
