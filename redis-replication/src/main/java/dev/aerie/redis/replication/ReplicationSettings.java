package dev.aerie.redis.replication;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.replication.replica.PrimaryAddress;
import java.util.Optional;

/** The settings that concern a server's role, or both ends of a link. */
final class ReplicationSettings {
    final Setting<Optional<PrimaryAddress>> primary;
    final Setting<Boolean> readOnly;
    final Setting<Integer> priority;
    final Setting<Boolean> announced;
    final Setting<Integer> timeoutSeconds;
    final Setting<Boolean> ignoresMaxMemory;
    final Setting<Boolean> servesStaleData;
    final Setting<Boolean> ignoresDiskErrors;
    private final SettingRegistry settings;

    ReplicationSettings(SettingRegistry settings) {
        this.settings = settings;
        primary =
                Setting.of("replicaof", Optional.<PrimaryAddress>empty(), new AddressSyntax())
                        .alias("slaveof")
                        .with(Setting.Trait.IMMUTABLE)
                        .summary("The host and port of the primary. REPLICAOF changes it.")
                        .declareIn(settings);
        readOnly =
                Setting.ofBoolean("replica-read-only", true)
                        .alias("slave-read-only")
                        .summary("Whether a replica rejects its clients' writes.")
                        .declareIn(settings);
        priority =
                Setting.ofInt("replica-priority", 100, 0, Integer.MAX_VALUE)
                        .alias("slave-priority")
                        .summary(
                                "Sentinel promotes the replica with the lowest, but never one with 0.")
                        .declareIn(settings);
        announced =
                Setting.ofBoolean("replica-announced", true)
                        .summary("Whether Sentinel lists this replica to its clients.")
                        .declareIn(settings);
        timeoutSeconds =
                Setting.ofInt("repl-timeout", 60, 1, Integer.MAX_VALUE)
                        .summary(
                                "The idle time in seconds after which either side closes a replication link.")
                        .declareIn(settings);
        ignoresMaxMemory =
                Setting.ofBoolean("replica-ignore-maxmemory", true)
                        .alias("slave-ignore-maxmemory")
                        .summary("Whether a replica leaves eviction to its primary.")
                        .declareIn(settings);

        servesStaleData =
                Setting.ofBoolean("replica-serve-stale-data", true)
                        .alias("slave-serve-stale-data")
                        .summary("Whether a replica serves data while its link is down.")
                        .declareIn(settings);
        ignoresDiskErrors =
                Setting.ofBoolean("replica-ignore-disk-write-errors", false)
                        .summary("Whether a replica continues to replicate while it cannot save.")
                        .declareIn(settings);
    }

    /** Throws if {@code replicaof} is set, which a cluster node must not have. */
    void checkNoPrimary() {
        if (primary.get().isPresent()) {
            throw settings.createError(primary, "replicaof directive not allowed in cluster mode");
        }
    }
}
