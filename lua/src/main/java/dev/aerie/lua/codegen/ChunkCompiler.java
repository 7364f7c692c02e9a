package dev.aerie.lua.codegen;

import dev.aerie.lua.LuaError;
import dev.aerie.lua.code.ChunkName;
import dev.aerie.lua.code.Prototype;
import dev.aerie.lua.syntax.Parser;

/** The front end: parses source text and generates the prototype of its main function. */
public final class ChunkCompiler {
    private ChunkCompiler() {}

    /**
     * Throws a {@link LuaError} on a syntax error. {@code onToken} runs for each token, and may
     * throw one too.
     */
    public static Prototype compile(String source, String chunkName, Runnable onToken) {
        var chunk = new ChunkName(chunkName);
        try {
            return FunctionGenerator.generatePrototype(Parser.parse(source, chunk, onToken), chunk);
        } catch (StackOverflowError _) {
            // The parser limits nesting, but not a chain of thousands of calls or indexes.
            throw LuaError.of(chunk.formatSyntaxError(1, Parser.NESTING_LIMIT_MESSAGE));
        }
    }
}
