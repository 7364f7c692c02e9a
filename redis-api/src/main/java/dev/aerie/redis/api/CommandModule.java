package dev.aerie.redis.api;

import java.util.Locale;

/**
 * A set of commands with their types, settings and background tasks. A jar provides it as a
 * service, in its {@code module-info} or in {@code META-INF/services}.
 */
public interface CommandModule {
    /**
     * Registers the module's declarations. Called once for each server, on that server's thread.
     */
    void install(Registrar registrar);

    /**
     * The name in MODULE LIST, in its settings and in saved data: by default, that of its class.
     */
    default String name() {
        String className = getClass().getName();
        return className.substring(className.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    }

    /** The number that MODULE LIST shows. */
    default int version() {
        return 1;
    }
}
