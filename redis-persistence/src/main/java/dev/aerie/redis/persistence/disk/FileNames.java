package dev.aerie.redis.persistence.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;

/** Settings that name a file in {@code dir}. */
public final class FileNames {
    /** Allows for suffixes within a file name's limit, and for quoting within a manifest line's. */
    private static final int MAX_BYTES = 220;

    private FileNames() {}

    /** Returns a setting that rejects paths. {@code kind} is "filename" or "dirname". */
    public static Setting<String> createSetting(String name, String defaultValue, String kind) {
        return Setting.of(
                name,
                defaultValue,
                (text, _) -> {
                    if (text.isEmpty()) {
                        throw new SettingException(name + " can't be empty");
                    }
                    if (!isPlainName(text)) {
                        throw new SettingException(name + " can't be a path, just a " + kind);
                    }
                    if (text.getBytes(UTF_8).length > MAX_BYTES) {
                        throw new SettingException(
                                name + " can't be longer than " + MAX_BYTES + " bytes");
                    }
                    return text;
                });
    }

    /** Returns whether {@code name} is a single path element other than "." and "..". */
    public static boolean isPlainName(String name) {
        return name.matches("[^/\\\\\\x00]+") && !name.equals(".") && !name.equals("..");
    }
}
