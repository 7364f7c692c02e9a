package dev.aerie.redis.persistence.load;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;

/** The setting {@code propagation-error-behavior}, which log files and replication share. */
public final class ReplayErrorPolicy {
    private final Setting<ReplayErrorBehavior> behavior;

    public ReplayErrorPolicy(Settings settings) {
        behavior =
                Setting.ofChoice("propagation-error-behavior", ReplayErrorBehavior.REJECT)
                        .summary(
                                "The reaction to a failed command from a log file or the primary. `reject` stops the load or syncs again, `ignore` skips the command, and `panic` or `panic-on-replicas` stops the server.")
                        .declareIn(settings);
    }

    public ReplayErrorBehavior getBehavior() {
        return behavior.get();
    }
}
