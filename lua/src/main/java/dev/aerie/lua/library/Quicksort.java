package dev.aerie.lua.library;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import dev.aerie.lua.Values;
import dev.aerie.lua.state.LuaState;
import org.jspecify.annotations.Nullable;

/**
 * Sedgewick's median-of-three quicksort. PUC Lua uses it too, so equal elements end up in the same
 * order. The JDK's sorts would also throw on an inconsistent comparator.
 */
final class Quicksort {
    private final LuaState lua;
    private final LuaTable items;
    private final @Nullable LuaFunction comparator;

    Quicksort(LuaState lua, LuaTable items, @Nullable LuaFunction comparator) {
        this.lua = lua;
        this.items = items;
        this.comparator = comparator;
    }

    void sort(int first, int last) {
        int low = first;
        int high = last;
        while (low < high) {
            int middle = (low + high) >>> 1;
            swapIfReversed(low, high);
            if (middle > low && !swapIfReversed(low, middle)) {
                swapIfReversed(middle, high);
            }
            if (high - low <= 2) {
                return;
            }
            int pivot = partition(low, middle, high);
            // Recursing only into the smaller partition bounds the depth.
            if (pivot - low < high - pivot) {
                sort(low, pivot - 1);
                low = pivot + 1;
            } else {
                sort(pivot + 1, high);
                high = pivot - 1;
            }
        }
    }

    /**
     * Partitions around the element at {@code middle}, and returns its final index. The elements at
     * {@code low} and {@code high} are sentinels.
     */
    private int partition(int low, int middle, int high) {
        Object pivot = items.get(middle);
        swap(middle, high - 1);
        int left = low;
        int right = high - 1;
        while (true) {
            while (isLess(items.get(++left), pivot)) {
                requireConsistent(left <= high);
            }
            while (isLess(pivot, items.get(--right))) {
                requireConsistent(right >= low);
            }
            if (right < left) {
                swap(high - 1, left);
                return left;
            }
            swap(left, right);
        }
    }

    private static void requireConsistent(boolean inRange) {
        if (!inRange) {
            throw LuaError.atCurrentLevel("invalid order function for sorting");
        }
    }

    /** Returns whether the elements were swapped. */
    private boolean swapIfReversed(int lowIndex, int highIndex) {
        boolean reversed = isLess(items.get(highIndex), items.get(lowIndex));
        if (reversed) {
            swap(lowIndex, highIndex);
        }
        return reversed;
    }

    private void swap(int i, int j) {
        Object item = items.get(i);
        items.set(i, items.get(j));
        items.set(j, item);
    }

    private boolean isLess(@Nullable Object left, @Nullable Object right) {
        lua.chargeSteps(1);
        if (comparator != null) {
            return Values.isTruthy(Values.getFirstResult(lua.call(comparator, left, right)));
        }
        try {
            return lua.getVm().getOperations().isLess(left, right);
        } catch (LuaError error) {
            throw error.unwindNativeFrame();
        }
    }
}
