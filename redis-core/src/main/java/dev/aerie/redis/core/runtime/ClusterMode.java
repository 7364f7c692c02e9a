package dev.aerie.redis.core.runtime;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;

/** Whether the server is a node of a cluster. */
public record ClusterMode(boolean isEnabled) {
    public static ClusterMode declareIn(Settings settings) {
        return new ClusterMode(
                Setting.ofBoolean("cluster-enabled", false)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary("Whether the server is a node of a cluster.")
                        .declareIn(settings)
                        .get());
    }

    /** Returns the mode as HELLO and INFO show it. */
    public String name() {
        return isEnabled ? "cluster" : "standalone";
    }
}
