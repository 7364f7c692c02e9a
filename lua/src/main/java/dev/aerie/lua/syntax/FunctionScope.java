package dev.aerie.lua.syntax;

import dev.aerie.lua.LuaError;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The symbol table of the function being parsed: its active locals and its upvalues. */
final class FunctionScope {
    private static final int MAX_LOCALS = 200;
    private static final int MAX_UPVALUES = 60;

    private final Lexer lexer;
    private final @Nullable FunctionScope enclosing;
    private final int line;
    private final List<LocalVariable> locals = new ArrayList<>();
    private final List<Expr.VariableReference> captures = new ArrayList<>();

    boolean isVararg;
    boolean usesVarargs;
    int loopDepth;

    FunctionScope(Lexer lexer, @Nullable FunctionScope enclosing, int line) {
        this.lexer = lexer;
        this.enclosing = enclosing;
        this.line = line;
    }

    List<Expr.VariableReference> getCaptures() {
        return captures;
    }

    void declareLocal(LocalVariable variable) {
        if (locals.size() == MAX_LOCALS) {
            throw createLimitError(MAX_LOCALS, "local variables");
        }
        locals.add(variable);
    }

    int getLocalCount() {
        return locals.size();
    }

    /** Removes all but the first {@code localCount} locals, at the end of a block. */
    void truncateLocals(int localCount) {
        while (locals.size() > localCount) {
            locals.removeLast();
        }
    }

    /** Resolves {@code name} to a local or an upvalue; returns null for a global. */
    Expr.@Nullable VariableReference resolveName(String name) {
        for (int i = locals.size() - 1; i >= 0; i--) {
            LocalVariable local = locals.get(i);
            if (local.getName().equals(name)) {
                local.markUsed();
                return new Expr.Local(local);
            }
        }
        Expr.VariableReference reference = enclosing == null ? null : enclosing.resolveName(name);
        if (reference == null) {
            return null;
        }
        reference.variable().markCaptured();
        int index = 0;
        while (index < captures.size() && captures.get(index).variable() != reference.variable()) {
            index++;
        }
        if (index == MAX_UPVALUES) {
            throw createLimitError(MAX_UPVALUES, "upvalues");
        }
        if (index == captures.size()) {
            captures.add(reference);
        }
        return new Expr.Upvalue(reference.variable(), index);
    }

    private LuaError createLimitError(int limit, String description) {
        String function = enclosing == null ? "main function" : "function at line " + line;
        return lexer.createErrorWithoutToken(
                function + " has more than " + limit + " " + description);
    }
}
