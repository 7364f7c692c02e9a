package dev.aerie.redis.config;

/** A configuration that cannot be used. The message names the file, the line and the cause. */
public final class ConfigException extends RuntimeException {
    /** For an error that belongs to no single line. */
    public ConfigException(String cause) {
        super(cause);
    }

    ConfigException(DirectiveOrigin origin, String cause) {
        super(origin + ": " + cause);
    }
}
