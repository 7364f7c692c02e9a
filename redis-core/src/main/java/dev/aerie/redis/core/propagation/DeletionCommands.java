package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;

/**
 * Chooses DEL or UNLINK, by the {@code lazyfree-*} settings, to propagate a deletion by the server.
 * Aerie always frees lazily, but a Redis replica stalls on a DEL of a large value.
 */
public final class DeletionCommands {
    private final Setting<Boolean> unlinksEvicted;
    private final Setting<Boolean> unlinksExpired;
    private final Setting<Boolean> unlinksOthers;

    public DeletionCommands(Settings settings) {
        unlinksEvicted = declare(settings, "lazyfree-lazy-eviction", "an evicted key");
        unlinksExpired = declare(settings, "lazyfree-lazy-expire", "an expired key");
        unlinksOthers =
                declare(settings, "lazyfree-lazy-server-del", "a key that SPOP or RESTORE removes");
    }

    private static Setting<Boolean> declare(Settings settings, String name, String key) {
        return Setting.ofBoolean(name, false)
                .summary("Whether replicas get UNLINK rather than DEL for " + key + ".")
                .declareIn(settings);
    }

    public String forEviction() {
        return selectCommand(unlinksEvicted);
    }

    public String forExpiry() {
        return selectCommand(unlinksExpired);
    }

    /** For a key that is deleted as a side effect of a command. */
    public String forCommand() {
        return selectCommand(unlinksOthers);
    }

    private static String selectCommand(Setting<Boolean> unlinks) {
        return unlinks.get() ? "UNLINK" : "DEL";
    }
}
