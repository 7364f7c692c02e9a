package dev.aerie.lua.vm;

import dev.aerie.lua.LuaFunction;
import dev.aerie.lua.LuaTable;
import org.jspecify.annotations.Nullable;

/** A Lua closure: a function's code and its upvalues, each a value or an {@link UpvalueCell}. */
public final class Closure implements LuaFunction {
    private final FunctionCode functionCode;
    private final @Nullable Object[] upvalues;

    /** The table that {@code setfenv} gave this closure or its creator, in place of the globals. */
    @Nullable LuaTable environment;

    public Closure(FunctionCode functionCode, @Nullable Object[] upvalues) {
        this.functionCode = functionCode;
        this.upvalues = upvalues;
    }

    public FunctionCode getFunctionCode() {
        return functionCode;
    }

    public @Nullable Object getUpvalue(int index) {
        return upvalues[index];
    }

    public void setEnvironment(LuaTable environment) {
        this.environment = environment;
    }

    /** Sets upvalue {@code index} to this closure, for a recursive {@code local function}. */
    public Closure captureSelf(int index) {
        upvalues[index] = this;
        return this;
    }
}
