package dev.aerie.lua;

import dev.aerie.lua.code.Instruction;
import dev.aerie.lua.code.Instruction.DebugName;
import dev.aerie.lua.code.Op;
import dev.aerie.lua.code.Prototype;
import org.jspecify.annotations.Nullable;

/**
 * A Lua error during stack unwinding. The code that raises it supplies no position: each unwound
 * frame notifies the error, and the frame at the error's level adds its source position and
 * variable names to the message. Running code therefore maintains no debug stack.
 */
public final class LuaError extends RuntimeException {
    /**
     * Formats the message. {@code instruction} is the one that failed, or null outside Lua code.
     */
    @FunctionalInterface
    private interface MessageFormatter {
        String formatMessage(@Nullable Instruction instruction);
    }

    private final boolean fatal;
    private transient @Nullable Object value;
    private transient @Nullable MessageFormatter messageFormatter;
    private int remainingLevels;
    private boolean unwoundLuaFrame;
    private @Nullable String chunkName;
    private int line;

    private LuaError(
            @Nullable Object value,
            @Nullable MessageFormatter messageFormatter,
            int level,
            boolean fatal) {
        super(null, null, false, false);
        this.value = value;
        this.messageFormatter = messageFormatter;
        this.remainingLevels = level;
        this.fatal = fatal;
    }

    /** Creates an error whose error value is {@code value}, with no position prefix. */
    public static LuaError of(@Nullable Object value) {
        return new LuaError(value, null, 0, false);
    }

    /**
     * Creates an error prefixed with the position of the running Lua function, or of a builtin's
     * caller.
     */
    public static LuaError atCurrentLevel(String message) {
        return atLevel(message, 1);
    }

    /**
     * As Lua's {@code error(message, level)}: level 1 is {@link #atCurrentLevel}, level 2 its
     * caller, and so on.
     */
    public static LuaError atLevel(String message, int level) {
        return new LuaError(message, _ -> message, level, false);
    }

    /** Creates an error that aborts the run: neither {@code pcall} nor a coroutine catches it. */
    public static LuaError fatal(Object value) {
        return new LuaError(value, null, 0, true);
    }

    public static LuaError outOfMemory() {
        return fatal("not enough memory");
    }

    public static LuaError badArgument(int position, String detail) {
        return ofDeferredMessage(instruction -> {
            DebugName calleeName =
                    instruction != null && instruction.isCall()
                            ? instruction.getOperandName(0)
                            : null;
            boolean isIteratorCall = instruction != null && instruction.op() == Op.GENERIC_FOR_LOOP;
            String name =
                    calleeName != null
                            ? calleeName.name()
                            : isIteratorCall ? "(for generator)" : "?";
            boolean isMethodCall = calleeName != null && calleeName.kind().equals(DebugName.METHOD);
            return isMethodCall && position == 1
                    ? "calling '" + name + "' on bad self (" + detail + ")"
                    : "bad argument #"
                            + (isMethodCall ? position - 1 : position)
                            + " to '"
                            + name
                            + "' ("
                            + detail
                            + ")";
        });
    }

    /**
     * Creates a type error for {@code operandValue}, the instruction's operand at {@code
     * operandIndex}.
     */
    public static LuaError badOperand(
            String action, @Nullable Object operandValue, int operandIndex) {
        return ofDeferredMessage(instruction ->
                formatTypeError(
                        action,
                        operandValue,
                        instruction == null ? null : instruction.getOperandName(operandIndex)));
    }

    public static LuaError notCallable(@Nullable Object operandValue) {
        return ofDeferredMessage(instruction ->
                formatTypeError(
                        "call",
                        operandValue,
                        instruction != null && instruction.isCall()
                                ? instruction.getOperandName(0)
                                : null));
    }

    private static LuaError ofDeferredMessage(MessageFormatter messageFormatter) {
        return new LuaError(null, messageFormatter, 1, false);
    }

    private static String formatTypeError(
            String action, @Nullable Object operandValue, @Nullable DebugName debugName) {
        String typeDescription = "a " + Values.getTypeName(operandValue) + " value";
        return "attempt to "
                + action
                + " "
                + (debugName == null
                        ? typeDescription
                        : debugName.kind()
                                + " '"
                                + debugName.name()
                                + "' ("
                                + typeDescription
                                + ")");
    }

    /**
     * Records the unwinding of a Lua frame of {@code function}, whose current instruction is at
     * {@code pc}.
     */
    public LuaError unwindLuaFrame(Prototype function, int pc) {
        Instruction instruction = function.code()[pc];
        if (instruction.op() == Op.TAIL_CALL && unwoundLuaFrame) {
            return unwindNativeFrame(); // a tail call has replaced this frame
        }
        if (chunkName == null) {
            chunkName = function.chunkName().source();
            line = instruction.line();
        }
        if (remainingLevels > 0 && --remainingLevels == 0 && messageFormatter != null) {
            value =
                    function.chunkName().formatPosition(instruction.line())
                            + messageFormatter.formatMessage(instruction);
            messageFormatter = null;
        }
        unwoundLuaFrame = true;
        return this;
    }

    /**
     * Records the unwinding of a frame with no source position: a builtin, or a frame replaced by a
     * tail call.
     */
    public LuaError unwindNativeFrame() {
        remainingLevels = Math.max(0, remainingLevels - 1);
        unwoundLuaFrame = false;
        return this;
    }

    /** Returns the error value, as {@code pcall} returns it. */
    public @Nullable Object getValue() {
        return messageFormatter == null ? value : messageFormatter.formatMessage(null);
    }

    public boolean isFatal() {
        return fatal;
    }

    /** Returns the chunk name of the innermost unwound Lua frame, or null if there is none. */
    public @Nullable String getChunkName() {
        return chunkName;
    }

    /** Returns the line number in {@link #getChunkName}. */
    public int getLine() {
        return line;
    }

    @Override
    public String getMessage() {
        return Values.toDisplayString(getValue());
    }
}
