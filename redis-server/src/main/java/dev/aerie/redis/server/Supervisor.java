package dev.aerie.redis.server;

import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.util.Locale;

/** The values of {@code supervised}: the service manager to notify when the server is ready. */
enum Supervisor {
    UPSTART,
    SYSTEMD,
    AUTO,
    NO;

    private static final String NOTIFY_SOCKET = "NOTIFY_SOCKET";

    /** The manager that has really started this process, among those that this choice allows. */
    Supervisor detect() {
        if ((this == UPSTART || this == AUTO) && System.getenv("UPSTART_JOB") != null) {
            return UPSTART;
        }
        if ((this == SYSTEMD || this == AUTO) && System.getenv(NOTIFY_SOCKET) != null) {
            return SYSTEMD;
        }
        return NO;
    }

    /** Notifies the manager once the server is ready, and again when it has stopped. */
    void attach(Startup startup, Lifecycle lifecycle, InfoRegistry info, Log log) {
        Supervisor detected = detect();

        info.section("server", fields -> fields.add("process_supervised", detected.getLabel()));
        if (detected == SYSTEMD) {
            log.notice("Supervised by systemd.");
            var _ =
                    startup.whenReady()
                            .thenRun(() ->
                                    notifySystemd(
                                            "STATUS=Ready to accept connections\nREADY=1", log));
            lifecycle.onStop(() -> notifySystemd("STOPPING=1", log));
        } else if (detected == UPSTART) {
            log.notice("Supervised by upstart: stopping to signal readiness.");
            Libc.suspendProcess();
        } else if (this == SYSTEMD || this == UPSTART) {
            log.warning(getLabel() + " supervision requested, but it has not started this process");
        }
    }

    private String getLabel() {
        return name().toLowerCase(Locale.ROOT);
    }

    private static void notifySystemd(String state, Log log) {
        try {
            Libc.sendDatagram(System.getenv(NOTIFY_SOCKET), state + "\n");
        } catch (IOException e) {
            log.warning("Failed to notify systemd: " + e.getMessage());
        }
    }
}
