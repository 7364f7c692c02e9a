package dev.aerie.lua.syntax;

import dev.aerie.lua.code.ChunkName;
import dev.aerie.lua.syntax.Expr.FunctionBody;
import java.util.ArrayList;
import java.util.List;

/**
 * A recursive descent parser for chunks, function bodies and statements. {@link ExpressionParser}
 * parses expressions.
 */
public final class Parser {
    public static final String NESTING_LIMIT_MESSAGE = "chunk has too many syntax levels";
    private static final int MAX_NESTING_DEPTH = 198;

    private final Lexer lexer;
    private final ExpressionParser expressionParser;
    private FunctionScope scope;
    private int nestingDepth;

    private Parser(Lexer lexer) {
        this.lexer = lexer;
        scope = new FunctionScope(lexer, null, 0);
        expressionParser = new ExpressionParser(lexer, this);
    }

    /** Returns the chunk's main function, or throws a {@code LuaError}. */
    public static FunctionBody parse(String source, ChunkName name, Runnable onToken) {
        return new Parser(new Lexer(source, name, onToken)).parseChunk();
    }

    private FunctionBody parseChunk() {
        scope.isVararg = true;
        List<Stat> body = parseStatements();
        lexer.expect(Token.EOF);
        return new FunctionBody(List.of(), true, null, scope.usesVarargs, List.of(), body, 1);
    }

    FunctionScope getScope() {
        return scope;
    }

    void enterLevel() {
        if (++nestingDepth > MAX_NESTING_DEPTH) {
            throw lexer.createErrorWithoutToken(NESTING_LIMIT_MESSAGE);
        }
    }

    void exitLevel() {
        nestingDepth--;
    }

    /** Parses a function's parameter list and block, including {@code end}. */
    FunctionBody parseFunctionBody(boolean isMethod, int line) {
        FunctionScope outer = scope;
        scope = new FunctionScope(lexer, outer, line);
        List<LocalVariable> parameters = parseParameters(isMethod);
        parameters.forEach(scope::declareLocal);
        LocalVariable argTable = scope.isVararg ? new LocalVariable("arg") : null;
        if (argTable != null) {
            scope.declareLocal(argTable);
        }
        List<Stat> body = parseStatements();
        lexer.expectClosing(Token.END, Token.FUNCTION, line);
        var function =
                new FunctionBody(
                        parameters,
                        scope.isVararg,
                        argTable,
                        scope.usesVarargs,
                        scope.getCaptures(),
                        body,
                        line);
        scope = outer;
        return function;
    }

    private List<LocalVariable> parseParameters(boolean isMethod) {
        List<LocalVariable> parameters = new ArrayList<>();
        if (isMethod) {
            parameters.add(new LocalVariable("self"));
        }
        lexer.expect(Token.OPEN_PAREN);
        if (lexer.getToken() != Token.CLOSE_PAREN) {
            do {
                if (lexer.accept(Token.ELLIPSIS)) {
                    scope.isVararg = true;
                } else if (lexer.getToken() == Token.NAME) {
                    parameters.add(new LocalVariable(lexer.expectName()));
                } else {
                    throw lexer.createError("<name> or '...' expected");
                }
            } while (!scope.isVararg && lexer.accept(Token.COMMA));
        }
        lexer.expect(Token.CLOSE_PAREN);
        return parameters;
    }

    private List<Stat> parseBlock() {
        int localCount = scope.getLocalCount();
        List<Stat> body = parseStatements();
        scope.truncateLocals(localCount);
        return body;
    }

    private List<Stat> parseStatements() {
        enterLevel();
        List<Stat> body = new ArrayList<>();
        for (boolean last = false; !last && !lexer.getToken().endsBlock(); ) {
            last = lexer.getToken() == Token.RETURN || lexer.getToken() == Token.BREAK;
            body.add(parseStatement());
            lexer.accept(Token.SEMICOLON);
        }
        exitLevel();
        return body;
    }

    private Stat parseStatement() {
        int line = lexer.getLine();
        return switch (lexer.getToken()) {
            case IF -> parseIf(line);
            case WHILE -> parseWhile(line);
            case REPEAT -> parseRepeat(line);
            case FOR -> parseFor(line);
            case DO -> parseDo(line);
            case FUNCTION -> parseFunctionStatement(line);
            case LOCAL -> parseLocal();
            case RETURN -> parseReturn();
            case BREAK -> parseBreak();
            default -> parseCallOrAssignment();
        };
    }

    private Stat parseIf(int line) {
        List<Stat.Branch> branches = new ArrayList<>();
        do {
            lexer.advance();
            Expr condition = expressionParser.parseExpression();
            lexer.expect(Token.THEN);
            branches.add(new Stat.Branch(condition, parseBlock()));
        } while (lexer.getToken() == Token.ELSEIF);
        List<Stat> elseBlock = lexer.accept(Token.ELSE) ? parseBlock() : List.of();
        lexer.expectClosing(Token.END, Token.IF, line);
        return new Stat.If(branches, elseBlock);
    }

    private Stat parseDo(int line) {
        lexer.advance();
        List<Stat> body = parseBlock();
        lexer.expectClosing(Token.END, Token.DO, line);
        return new Stat.Do(body);
    }

    private Stat parseWhile(int line) {
        lexer.advance();
        Expr condition = expressionParser.parseExpression();
        return new Stat.While(condition, parseLoopBody(List.of(), Token.WHILE, line), line);
    }

    private Stat parseRepeat(int line) {
        lexer.advance();
        int localCount = scope.getLocalCount();
        scope.loopDepth++;
        List<Stat> body = parseStatements();
        scope.loopDepth--;
        lexer.expectClosing(Token.UNTIL, Token.REPEAT, line);
        Expr condition = expressionParser.parseExpression();
        scope.truncateLocals(localCount);
        return new Stat.Repeat(body, condition, line);
    }

    private Stat parseFor(int line) {
        lexer.advance();
        List<LocalVariable> variables = parseNameList();
        if (variables.size() == 1 && lexer.accept(Token.ASSIGN)) {
            Expr start = expressionParser.parseExpression();
            lexer.expect(Token.COMMA);
            Expr limit = expressionParser.parseExpression();
            Expr step =
                    lexer.accept(Token.COMMA)
                            ? expressionParser.parseExpression()
                            : new Expr.Constant(1.0);
            int boundsLine = lexer.getLine();
            return new Stat.NumericFor(
                    variables.getFirst(),
                    List.of(start, limit, step),
                    parseLoopBody(variables, Token.FOR, line),
                    boundsLine);
        }
        if (variables.size() == 1 && lexer.getToken() != Token.IN) {
            throw lexer.createError("'=' or 'in' expected");
        }
        lexer.expect(Token.IN);
        int valuesLine = lexer.getLine();
        List<Expr> values = expressionParser.parseExpressionList();
        return new Stat.GenericFor(
                variables, values, parseLoopBody(variables, Token.FOR, line), valuesLine);
    }

    private List<Stat> parseLoopBody(List<LocalVariable> variables, Token opening, int line) {
        lexer.expect(Token.DO);
        int localCount = scope.getLocalCount();
        variables.forEach(scope::declareLocal);
        scope.loopDepth++;
        List<Stat> body = parseStatements();
        scope.loopDepth--;
        scope.truncateLocals(localCount);
        lexer.expectClosing(Token.END, opening, line);
        return body;
    }

    private List<LocalVariable> parseNameList() {
        List<LocalVariable> variables = new ArrayList<>();
        do {
            variables.add(new LocalVariable(lexer.expectName()));
        } while (lexer.accept(Token.COMMA));
        return variables;
    }

    private Stat parseFunctionStatement(int line) {
        lexer.advance();
        Expr target = expressionParser.parseName();
        while (lexer.accept(Token.DOT)) {
            target = expressionParser.parseFieldAccess(target);
        }
        boolean isMethod = lexer.accept(Token.COLON);
        target = checkAssignable(isMethod ? expressionParser.parseFieldAccess(target) : target);
        return new Stat.Assign(List.of(target), List.of(parseFunctionBody(isMethod, line)), line);
    }

    private Stat parseLocal() {
        lexer.advance();
        if (lexer.accept(Token.FUNCTION)) {
            var variable = new LocalVariable(lexer.expectName());
            scope.declareLocal(variable);
            return new Stat.LocalFunction(variable, parseFunctionBody(false, lexer.getLine()));
        }
        List<LocalVariable> variables = parseNameList();
        List<Expr> values =
                lexer.accept(Token.ASSIGN) ? expressionParser.parseExpressionList() : List.of();
        variables.forEach(scope::declareLocal);
        return new Stat.LocalDeclaration(variables, values);
    }

    private Stat parseReturn() {
        lexer.advance();
        boolean hasNoValues = lexer.getToken().endsBlock() || lexer.getToken() == Token.SEMICOLON;
        return new Stat.Return(hasNoValues ? List.of() : expressionParser.parseExpressionList());
    }

    private Stat parseBreak() {
        lexer.advance();
        if (scope.loopDepth == 0) {
            throw lexer.createError("no loop to break");
        }
        return new Stat.Break();
    }

    private Stat parseCallOrAssignment() {
        Expr first = expressionParser.parseSuffixed();
        if (first instanceof Expr.Call call) {
            return new Stat.FunctionCall(call);
        }
        List<Expr> targets = new ArrayList<>();
        targets.add(checkAssignable(first));
        while (lexer.accept(Token.COMMA)) {
            targets.add(checkAssignable(expressionParser.parseSuffixed()));
        }
        lexer.expect(Token.ASSIGN);
        return new Stat.Assign(
                targets, expressionParser.parseExpressionList(), lexer.getPreviousLine());
    }

    private Expr checkAssignable(Expr target) {
        if (target instanceof Expr.VariableReference reference) {
            reference.variable().markReassigned();
        } else if (!(target instanceof Expr.Global || target instanceof Expr.Index)) {
            throw lexer.createError("syntax error");
        }
        return target;
    }
}
