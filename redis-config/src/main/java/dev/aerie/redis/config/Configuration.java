package dev.aerie.redis.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parsed directives with which a server starts.
 *
 * @param directives in the order in which they apply, with includes expanded
 * @param file the absolute path of the main file, which CONFIG REWRITE changes
 * @param fileDirectiveCount how many of the first directives are from that file or its includes
 */
public record Configuration(
        List<Directive> directives, @Nullable Path file, int fileDirectiveCount) {

    public Configuration {
        directives = List.copyOf(directives);
    }
}
