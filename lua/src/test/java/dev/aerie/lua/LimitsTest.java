package dev.aerie.lua;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.lua.state.LuaState;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the limits on a script's run time, memory and stack depth. */
class LimitsTest {
    private static final class CountdownMonitor implements ExecutionMonitor {
        private int remainingChecks;

        CountdownMonitor(int checkCount) {
            remainingChecks = checkCount;
        }

        @Override
        public void checkInterrupt() {
            if (--remainingChecks == 0) {
                throw LuaError.fatal("stopped");
            }
        }

        @Override
        public long getMemoryLimitBytes() {
            return 16 << 20;
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while true do end",
                "local function f() return f() end f()",
                "while true do pcall(function() repeat until false end) end",
                "while true do xpcall(error, function() while true do end end) end",
                "while true do coroutine.resume(coroutine.create(function() for i = 1, 1e99 do end end)) end",
                "for _ in os.clock do end",
                "local _ = ('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
                "local _ = ('a'):rep(1e5):match('(.-)(.-)(.-)b')",
                "local _ = ('a'):rep(2e6):find(('a'):rep(1e6) .. 'b', 1, true)",
                "table.insert({}, -2 ^ 31 + 1, 0)",
                "local t = {} t[1], t[2], t[3], t[4] = t, t, t, t cmsgpack.pack(t)"
            })
    void monitorInterruptsLongRun(String source) {
        for (int compileThreshold : List.of(TestStates.INTERPRETED, TestStates.COMPILED)) {
            LuaState lua = TestStates.createFrozen(new CountdownMonitor(20), compileThreshold);
            assertThat(TestStates.runAndFormat(lua, source)).isEqualTo("error: stopped");
            assertThat(TestStates.runAndFormat(lua, "return 1")).isEqualTo("1");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local t = {} while true do t[#t + 1] = {} end",
                "local list while true do list = {list} end",
                "local s = 'x' while true do pcall(function() s = s .. s end) end",
                "return ('x'):rep(2 ^ 30)",
                "return ('xxxx'):rep(2 ^ 30)",
                "local t = {} for i = 1, 50 do t = {t, t} end cjson.encode(t)",
                "return loadstring(('f(a)'):rep(1e6))",
                "return load(function() return 'more and more and more and more' end)"
            })
    void runFailsAtMemoryLimit(String source) {
        System.gc(); // so that the heap baseline includes no garbage
        LuaState lua =
                TestStates.createFrozen(
                        new CountdownMonitor(Integer.MAX_VALUE),
                        LuaState.DEFAULT_COMPILE_THRESHOLD);
        assertThat(TestStates.runAndFormat(lua, source)).isEqualTo("error: not enough memory");
    }

    @Test
    void garbageDoesNotCountAgainstTheLimit() {
        LuaState lua =
                TestStates.createFrozen(
                        new CountdownMonitor(Integer.MAX_VALUE),
                        LuaState.DEFAULT_COMPILE_THRESHOLD);
        assertThat(
                        TestStates.runAndFormat(
                                lua,
                                "for i = 1, 100 do local s = ('x'):rep(1e6) end return 'done'"))
                .isEqualTo("done");
    }

    @Test
    void tailCallsUseConstantMemory() {
        LuaState lua =
                TestStates.createFrozen(
                        new CountdownMonitor(Integer.MAX_VALUE),
                        LuaState.DEFAULT_COMPILE_THRESHOLD);
        String source =
                "local odd local function even(n) if n == 0 then return true end return odd(n - 1) end function odd(n) return even(n - 1) end return even(3e6)";
        assertThat(TestStates.runAndFormat(lua, source)).isEqualTo("true");
    }

    @Test
    void maximumNestingFitsOneMegabyteStack() throws InterruptedException {
        String source =
                """
                local function dive(n) if n > 0 then return 1 + dive(n - 1) end return #cjson.encode(cjson.decode(('['):rep(1000) .. (']'):rep(1000))) end
                local function nest(n) if n > 0 then return (('x'):gsub('x', function() return nest(n - 1) end)) end return dive(15000) end
                return nest(190)\
                """;
        List<String> results = new ArrayList<>();
        Thread.ofPlatform()
                .stackSize(1 << 20)
                .start(() ->
                        results.add(
                                TestStates.runAndFormat(
                                        TestStates.createFrozen(
                                                ExecutionMonitor.NONE, TestStates.COMPILED),
                                        source)))
                .join();
        assertThat(results).containsExactly("17000");
    }

    @Test
    void excessiveIndexChainIsSyntaxError() {
        assertThat(
                        TestStates.runAndFormat(
                                new LuaState(ExecutionMonitor.NONE),
                                "return a" + ".b".repeat(500_000)))
                .isEqualTo("error: case:1: chunk has too many syntax levels");
    }

    @Test
    void oversizedFunctionIsInterpreted() {
        String source =
                "local t, s = {1}, 0 for i = 1, 3 do "
                        + "s = s + t[1] ".repeat(500)
                        + "end return s";
        assertThat(
                        TestStates.runAndFormat(
                                TestStates.createFrozen(ExecutionMonitor.NONE, TestStates.COMPILED),
                                source))
                .isEqualTo("1500");
    }

    @Test
    void compiledClassIsUnloadedWithItsFunction() {
        LuaState lua = TestStates.createFrozen(ExecutionMonitor.NONE, TestStates.COMPILED);
        WeakReference<Class<?>> compiled = compileAndGetClass(lua);
        for (int i = 0; i < 10 && compiled.get() != null; i++) {
            System.gc();
        }
        assertThat(compiled.get()).isNull();
        assertThat(TestStates.runAndFormat(lua, "return 'usable'")).isEqualTo("usable");
    }

    private static WeakReference<Class<?>> compileAndGetClass(LuaState lua) {
        LuaFunction function = lua.load("return 1 + 1", "=sum");
        lua.run(function);
        Class<?> type = lua.getVm().resolveCallTarget(function).getClass();
        assertThat(type.isHidden()).isTrue();
        return new WeakReference<>(type);
    }
}
