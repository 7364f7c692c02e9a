package dev.aerie.redis.config;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;

/** The change of one setting by CONFIG SET, with the old value for a rollback. */
public final class SettingChange<T> {
    private final Setting<T> setting;
    private final Bytes text;
    private final T oldValue;
    private final boolean wasExplicit;
    private boolean published;

    public SettingChange(Setting<T> setting, Bytes text) {
        this.setting = setting;
        this.text = text;
        oldValue = setting.get();
        wasExplicit = setting.isExplicit();
    }

    public Setting<T> setting() {
        return setting;
    }

    public void assign() {
        setting.assign(setting.syntax().parse(ConfigText.decode(text.toArray()), oldValue), true);
    }

    public boolean changesValue() {
        return !setting.get().equals(oldValue);
    }

    public void publish() {
        if (changesValue()) {
            published = true;
            setting.publish();
        }
    }

    public void restore() {
        setting.assign(oldValue, wasExplicit);
    }

    /** After {@link #restore}, notifies the observers that have seen the new value. */
    public void republish() {
        if (published) {
            setting.publish();
        }
    }
}
