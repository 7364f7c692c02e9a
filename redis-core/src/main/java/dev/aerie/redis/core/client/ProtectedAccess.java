package dev.aerie.redis.core.client;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.setting.Setting;

/**
 * The value of {@code enable-debug-command} and similar settings: no client, any, or local ones.
 */
public enum ProtectedAccess {
    NO,
    YES,
    LOCAL;

    public boolean allows(Call call) {
        return this == YES || (this == LOCAL && Client.of(call).isLocal());
    }

    /**
     * Throws the error for {@code command} unless {@code setting} allows the client of {@code
     * call}.
     */
    public static void requireAllowed(Setting<ProtectedAccess> setting, String command, Call call) {
        if (!setting.get().allows(call)) {
            throw Errors.of(
                    "%s command not allowed. If the %s option is set to \"local\", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server."
                            .formatted(command, setting.name()));
        }
    }
}
