package dev.aerie.lua.jit;

import dev.aerie.lua.Builtin;
import dev.aerie.lua.LuaTable;
import org.jspecify.annotations.Nullable;

/**
 * The static type of a register at one instruction.
 *
 * @param isNumber whether it is a number, which compiled code holds as an unboxed {@code double}
 * @param constant its value if that is a known builtin or frozen table, and otherwise null
 */
record RegisterType(boolean isNumber, @Nullable Object constant) {
    static final RegisterType ANY = new RegisterType(false, null);
    static final RegisterType NUMBER = new RegisterType(true, null);

    static RegisterType of(@Nullable Object value) {
        if (value instanceof Builtin || (value instanceof LuaTable table && table.isFrozen())) {
            return new RegisterType(false, value);
        }
        return value instanceof Double ? NUMBER : ANY;
    }

    /** Returns the type at a control flow merge of this type and {@code other}. */
    RegisterType merge(RegisterType other) {
        return equals(other) ? this : ANY;
    }
}
