package dev.aerie.redis.config;

/**
 * Where a directive was written.
 *
 * @param source a file's path, or words such as "the command line"
 * @param line counted from 1; 0 where the source has no lines
 */
public record DirectiveOrigin(String source, int line) {
    @Override
    public String toString() {
        return line == 0 ? source : source + ", line " + line;
    }
}
