package dev.aerie.redis.log;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.config.SettingRegistry;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Copies log messages to syslog, as RFC 3164 datagrams without a timestamp. */
final class Syslog {
    private enum Facility {
        USER,
        LOCAL0,
        LOCAL1,
        LOCAL2,
        LOCAL3,
        LOCAL4,
        LOCAL5,
        LOCAL6,
        LOCAL7;

        int code() {
            return this == USER ? 1 : 16 + ordinal() - LOCAL0.ordinal();
        }
    }

    private final @Nullable Consumer<String> socket;
    private final String tag;
    private final int facilityCode;

    /** Takes no socket if the server may not use the system's log. */
    Syslog(SettingRegistry settings, long pid, @Nullable Consumer<String> socket) {
        var enabled =
                Setting.ofBoolean("syslog-enabled", false)
                        .with(Trait.IMMUTABLE)
                        .summary("Whether log messages are also sent to syslog.")
                        .declareIn(settings);
        var ident =
                Setting.ofText("syslog-ident", "redis")
                        .with(Trait.IMMUTABLE)
                        .summary("The syslog identity.")
                        .declareIn(settings);
        var facility =
                Setting.ofChoice("syslog-facility", Facility.LOCAL0)
                        .with(Trait.IMMUTABLE)
                        .summary("The syslog facility.")
                        .declareIn(settings);
        if (enabled.get() && socket == null) {
            throw settings.createError(enabled, "an embedded server logs through System.Logger");
        }
        this.socket = enabled.get() ? socket : null;
        tag = Log.escapeControls(ident.get()) + "[" + pid + "]: ";
        facilityCode = facility.get().code();
    }

    void write(LogLevel level, String line) {
        if (socket != null) {
            socket.accept("<" + (facilityCode * 8 + level.syslogSeverity) + ">" + tag + line);
        }
    }
}
