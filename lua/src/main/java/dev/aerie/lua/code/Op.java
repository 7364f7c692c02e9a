package dev.aerie.lua.code;

/**
 * The opcodes of the register-based virtual machine, with an {@link Instruction}'s operands a, b
 * and c.
 *
 * <p>R[x] is a register. V[x] is R[x] or, if x is negative, the constant at index ~x. A register
 * <i>count</i> is encoded as ~count if the registers are followed by <i>multiple results</i>: all
 * values of the preceding call or {@code ...}. Jumps target instruction a.
 */
public enum Op {
    /** R[a] = V[b] */
    MOVE,
    /** R[a] = the global named V[b] */
    GET_GLOBAL,
    /** The global named V[b] = V[c] */
    SET_GLOBAL,
    /** R[a] = upvalue b, which is a value or a cell */
    GET_UPVALUE,
    /** R[a] = a new cell that holds V[b] */
    NEW_CELL,
    /** R[a] = the content of the cell R[b] */
    GET_CELL,
    /** The content of the cell R[b] = V[c] */
    SET_CELL,
    /** R[a] = V[b][V[c]] */
    GET_TABLE,
    /** V[a][V[b]] = V[c] */
    SET_TABLE,
    /** R[a] = a new table with array capacity b and hash capacity c */
    NEW_TABLE,
    /** Stores count b of the registers after R[a] in the table R[a], starting at key c. */
    SET_LIST,
    /** R[a] = V[b] + V[c], and likewise for the next five */
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MODULO,
    POWER,
    /** R[a] = -V[b], where c is b */
    NEGATE,
    /** R[a] = not V[b] */
    NOT,
    /** R[a] = #V[b] */
    LENGTH,
    /** R[a] = R[b] .. R[b+1] .. ... .. R[b+c-1] */
    CONCAT,
    JUMP,
    /** A loop's back edge: the only backward jump. */
    LOOP,
    /** Jumps if V[b] is true. */
    IF_TRUE,
    IF_FALSE,
    /** Jumps if V[b] == V[c], and likewise for the next five. */
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_LESS,
    IF_NOT_LESS,
    IF_LESS_EQUAL,
    IF_NOT_LESS_EQUAL,
    /** Coerces the counter R[b], limit R[b+1] and step R[b+2] to numbers; then R[b] -= R[b+2]. */
    FOR_PREP,
    /** R[b] += R[b+2]; jumps if R[b] is past the limit, and otherwise sets R[b+3] = R[b]. */
    FOR_LOOP,
    /** R[b] = an iterator over the function R[b], state R[b+1] and control value R[b+2] */
    GENERIC_FOR_PREP,
    /** Stores the next c values of the iterator R[b] from R[b+1], or jumps if it is exhausted. */
    GENERIC_FOR_LOOP,
    /**
     * Calls R[a] with count b of the registers after it. Stores c results from R[a], or keeps
     * multiple results.
     */
    CALL,
    /** Performs a {@link #CALL} and returns its results. */
    TAIL_CALL,
    /** Returns count b of the registers from R[a]. A single value may be a constant. */
    RETURN,
    /** Stores c varargs from R[a], or keeps all as multiple results. */
    VARARGS,
    /** R[a] = a table of the varargs, with their count in the field {@code n} */
    ARG_TABLE,
    /** R[a] = a closure of nested prototype b */
    CLOSURE;

    /** Returns whether control can transfer to instruction a. */
    public boolean isBranch() {
        return (compareTo(JUMP) >= 0 && compareTo(IF_NOT_LESS_EQUAL) <= 0)
                || this == FOR_LOOP
                || this == GENERIC_FOR_LOOP;
    }

    /** Returns whether control can fall through to the next instruction. */
    public boolean canFallThrough() {
        return this != JUMP && this != LOOP && this != RETURN && this != TAIL_CALL;
    }

    /** Returns the conditional jump with the opposite condition. */
    public Op negateCondition() {
        return switch (this) {
            case IF_EQUAL -> IF_NOT_EQUAL;
            case IF_NOT_EQUAL -> IF_EQUAL;
            case IF_LESS -> IF_NOT_LESS;
            case IF_LESS_EQUAL -> IF_NOT_LESS_EQUAL;
            default -> throw new IllegalStateException(name());
        };
    }
}
