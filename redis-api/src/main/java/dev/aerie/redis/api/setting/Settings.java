package dev.aerie.redis.api.setting;

/** A server's settings. Each is declared by the code that reads it. */
public interface Settings {
    /** Registers the setting and gives it the value that the configuration holds for it, if any. */
    void declare(Setting<?> setting);
}
