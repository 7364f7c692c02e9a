package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import java.util.Objects;

/** The settings of atomic slot migration. */
public final class MigrationSettings {
    final Setting<Long> maxLagBytes;
    final Setting<Long> pauseTimeoutMillis;
    final Setting<Long> drainTimeoutMillis;
    final Setting<Integer> maxArchivedTasks;
    final Setting<Long> importBufferLimitBytes;
    private final SettingRegistry settings;

    public MigrationSettings(SettingRegistry settings) {
        this.settings = settings;
        maxLagBytes =
                Setting.ofMemory(
                                "cluster-slot-migration-handoff-max-lag-bytes",
                                1 << 20,
                                0,
                                Long.MAX_VALUE)
                        .summary(
                                "The source of a slot migration pauses writes to its slots once the target lags by at most this.")
                        .declareIn(settings);
        pauseTimeoutMillis =
                Setting.ofLong(
                                "cluster-slot-migration-write-pause-timeout",
                                10_000,
                                0,
                                Long.MAX_VALUE)
                        .summary(
                                "The longest that writes wait for the handoff of their slot, in milliseconds.")
                        .declareIn(settings);
        drainTimeoutMillis =
                Setting.ofLong(
                                "cluster-slot-migration-sync-buffer-drain-timeout",
                                60_000,
                                0,
                                Long.MAX_VALUE)
                        .with(Setting.Trait.HIDDEN)
                        .summary(
                                "The milliseconds in which the target of a slot migration must catch up with new writes, or twice the time that it has taken so far if that is longer.")
                        .declareIn(settings);
        maxArchivedTasks =
                Setting.ofInt("cluster-slot-migration-max-archived-tasks", 32, 1, Integer.MAX_VALUE)
                        .with(Setting.Trait.HIDDEN)
                        .summary("How many ended tasks CLUSTER MIGRATION STATUS lists.")
                        .declareIn(settings);
        importBufferLimitBytes =
                Setting.ofMemory("replica-full-sync-buffer-limit", 0, 0, Long.MAX_VALUE)
                        .summary(
                                "The bytes of writes that the target of a slot migration buffers before it stops reading them; 0 is no limit. A replica's full sync buffers none.")
                        .declareIn(settings);
    }

    public long getPauseTimeoutMillis() {
        return pauseTimeoutMillis.get();
    }

    /** Returns {@code rdb-key-save-delay}, with which tests slow down the source. */
    long getSaveDelayNanos() {
        return getMicrosAsNanos("rdb-key-save-delay");
    }

    /** Returns {@code key-load-delay}, with which tests slow down the target. */
    long getLoadDelayNanos() {
        return getMicrosAsNanos("key-load-delay");
    }

    private long getMicrosAsNanos(String name) {
        return 1_000L * Math.max((Integer) Objects.requireNonNull(settings.find(name)).get(), 0);
    }
}
