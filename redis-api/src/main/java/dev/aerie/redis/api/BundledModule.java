package dev.aerie.redis.api;

/**
 * A module that is shipped and tested with the server, and so runs as built-in commands do: without
 * guards or defensive copies. It must close every handle, and copy any bytes that it keeps.
 *
 * <p>This holds only if the module is on the server's own module or class path. A jar that {@code
 * loadmodule} or MODULE LOAD names is always guarded. MODULE UNLOAD rejects a bundled module.
 */
public interface BundledModule extends CommandModule {
    /**
     * Returns the file name of the Redis module that this one replaces, such as {@code
     * redisbloom.so}, or an empty string. A {@code loadmodule} directive for a file of that name
     * gives its arguments to this module.
     */
    default String getSharedLibraryName() {
        return "";
    }
}
