package dev.aerie.redis.api.setting;

/** Rejects a setting's value. */
public final class SettingException extends RuntimeException {
    private final String reason;

    public SettingException(String reason) {
        super(reason);
        this.reason = reason;
    }

    /** The cause alone, without the setting's name. */
    public String reason() {
        return reason;
    }
}
