package dev.aerie.lua.library;

import dev.aerie.lua.LuaTable;
import org.jspecify.annotations.Nullable;

/**
 * The key count and maximum key of a table with only positive integer keys, which can be encoded as
 * an array.
 */
record ArrayKeys(int count, int maxKey) {
    /** Returns null if {@code table} has a key that is not a positive integer. */
    static @Nullable ArrayKeys scanTable(LuaTable table) {
        int count = 0;
        int maxKey = 0;
        for (int cursor = table.next(0); cursor != LuaTable.END; cursor = table.next(cursor)) {
            if (!(table.getKeyAt(cursor) instanceof Double key)
                    || key < 1
                    || key != Math.floor(key)) {
                return null;
            }
            count++;
            maxKey = Math.max(maxKey, key.intValue());
        }
        return new ArrayKeys(count, maxKey);
    }
}
