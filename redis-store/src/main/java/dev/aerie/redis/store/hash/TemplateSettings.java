package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;

/** The settings that convert plain hashes to templates. */
final class TemplateSettings {
    /** The field counts at which a hash is converted. A minimum of 0 turns conversion off. */
    record Range(Setting<Long> minFields, Setting<Long> maxFields) {
        boolean contains(long fieldCount) {
            return minFields.get() > 0
                    && fieldCount >= minFields.get()
                    && (maxFields.get() == 0 || fieldCount <= maxFields.get());
        }
    }

    final Range onWrite;
    final Range onLoad;
    final Setting<Long> minKeysOnLoad;

    /** Whether {@link #onWrite} is on, as one field for the path of every HSET. */
    boolean convertsOnWrite;

    TemplateSettings(Settings settings) {
        onWrite =
                new Range(
                        declare(
                                "hash-min-template-entries",
                                "The field count from which a write converts a hash to a template. 0 turns that off.",
                                settings),
                        declare(
                                "hash-max-template-entries",
                                "The field count above which a write does not convert a hash to a template. 0 is no limit.",
                                settings));
        onLoad =
                new Range(
                        declare(
                                "hash-rdb-load-min-template-entries",
                                "The field count from which loading an RDB file without templates converts a hash to one. 0 turns that off.",
                                settings),
                        declare(
                                "hash-rdb-load-max-template-entries",
                                "The field count above which loading does not convert a hash to a template. 0 is no limit.",
                                settings));
        minKeysOnLoad =
                declare(
                        "hash-rdb-load-template-disassembly-threshold",
                        "The number of keys that must share their field names for loading to convert them to a template.",
                        settings);
        onWrite.minFields().follow(minFields -> convertsOnWrite = minFields > 0);
    }

    private static Setting<Long> declare(String name, String summary, Settings settings) {
        return Setting.ofLong(name, 0, 0, Long.MAX_VALUE).summary(summary).declareIn(settings);
    }
}
