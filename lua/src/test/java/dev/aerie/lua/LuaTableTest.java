package dev.aerie.lua;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.lua.state.LuaState;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LuaTableTest {
    @Test
    void matchesMapModelAndLengthIsBorder() {
        var random = new SplittableRandom(1);
        for (int iteration = 0; iteration < 300; iteration++) {
            var table = new LuaTable(random.nextInt(5), random.nextInt(12));
            Map<Object, Object> model = new HashMap<>();
            int range = 1 + random.nextInt(100);
            for (int step = 0; step < 300; step++) {
                Object key =
                        switch (random.nextInt(8)) {
                            case 0 -> "k" + random.nextInt(range);
                            case 1 -> random.nextInt(-5, 5) / 2.0;
                            case 2, 3 -> table.length() + 1.0;
                            default -> (double) random.nextInt(range);
                        };
                Object value = random.nextInt(3) == 0 ? null : (double) step;
                table.set(key, value);
                model.compute(key, (_, _) -> value);
                assertThat(table.get(key)).isEqualTo(value);
                int length = table.length();
                assertThat(
                                (length == 0 || model.containsKey((double) length))
                                        && !model.containsKey(length + 1.0))
                        .isTrue();
            }
            assertThat(removeAllFields(table)).isEqualTo(model);
            assertThat(table.countFields()).isZero();
        }
    }

    /** Removes each field during traversal, which Lua permits. */
    private static Map<Object, Object> removeAllFields(LuaTable table) {
        Map<Object, Object> visited = new HashMap<>();
        for (int cursor = table.next(0); cursor != LuaTable.END; ) {
            Object key = table.getKeyAt(cursor);
            assertThat(visited.put(key, table.getValueAt(cursor))).isNull();
            table.set(key, null);
            cursor = table.next(table.findCursor(key));
        }
        return visited;
    }

    @Test
    void globalsCanBeSetUntilTheyAreFrozen() {
        var lua = new LuaState(ExecutionMonitor.NONE, TestStates.COMPILED);
        assertThat(TestStates.runAndFormat(lua, "x = 1 function f() x = x + 1 end f() return x, y"))
                .isEqualTo("2, nil");
        lua.getGlobals().freeze();
        assertThat(TestStates.runAndFormat(lua, "f()"))
                .isEqualTo("error: case:1: " + LuaTable.READ_ONLY_MESSAGE);
    }
}
