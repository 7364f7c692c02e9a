package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.config.WordSetSyntax;

/** {@code cluster-slot-stats-enabled}: the groups of metrics that CLUSTER SLOT-STATS reports. */
public final class SlotStatsSetting {
    private final Setting<String> setting;
    private boolean tracksMemory;

    public SlotStatsSetting(SettingRegistry settings) {
        setting =
                Setting.of(
                                "cluster-slot-stats-enabled",
                                "no",
                                new WordSetSyntax("no", "yes", "cpu", "net", "mem"))
                        .summary(
                                "Which metrics CLUSTER SLOT-STATS has beside the key count: any of `cpu`, `net` and `mem`, or `yes` for all. Only start-up can enable `mem`.")
                        .declareIn(settings);
        tracksMemory = includes("mem");
        setting.onChange(_ -> {
            if (includes("mem") && !tracksMemory) {
                throw new SettingException("memory tracking cannot be enabled at runtime");
            }
            tracksMemory = includes("mem");
        });
    }

    /** Returns whether {@code group}, which is cpu, net or mem, is enabled. */
    boolean includes(String group) {
        return setting.get().contains("yes") || setting.get().contains(group);
    }

    /** Runs {@code observer} now and after each change. */
    void follow(Runnable observer) {
        setting.follow(_ -> observer.run());
    }
}
