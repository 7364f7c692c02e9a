package dev.aerie.redis.persistence.disk;

import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.disk.Disk;

/** Creates spools whose temporary files are in the current {@code dir}. */
public final class SpoolFactory {
    private final Disk disk;
    private final SettingRegistry settings;

    public SpoolFactory(Disk disk, SettingRegistry settings) {
        this.disk = disk;
        this.settings = settings;
    }

    /** Returns a spool that keeps up to {@code memoryBytes} in memory. */
    public Spool createSpool(long memoryBytes) {
        return new Spool(disk, settings.resolve(""), memoryBytes);
    }
}
