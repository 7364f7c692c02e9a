package dev.aerie.redis.server;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** The settings {@code daemonize}, {@code supervised} and {@code pidfile}. */
final class ProcessSettings {
    private static final String DAEMON_PID_FILE = "/var/run/redis.pid";

    private final SettingRegistry settings;
    private final Setting<Boolean> daemonize;
    private final Setting<Supervisor> supervised;
    private final Setting<String> pidFile;

    ProcessSettings(SettingRegistry settings) {
        this.settings = settings;
        daemonize =
                Setting.ofBoolean("daemonize", false)
                        .with(Trait.IMMUTABLE)
                        .summary("Runs the server in the background, unless it is supervised.")
                        .declareIn(settings);
        supervised =
                Setting.ofChoice("supervised", Supervisor.NO)
                        .with(Trait.IMMUTABLE)
                        .summary("The service manager to notify when the server is ready.")
                        .declareIn(settings);
        pidFile =
                Setting.ofText("pidfile", "")
                        .with(Trait.IMMUTABLE)
                        .summary("The file that holds the process's id while the server runs.")
                        .declareIn(settings);
    }

    void rejectIfEmbedded() {
        if (daemonize.get() || supervised.get() != Supervisor.NO) {
            throw settings.createError(
                    daemonize.get() ? daemonize : supervised,
                    "an embedded server does not control its process");
        }
    }

    Supervisor getRequestedSupervisor() {
        return supervised.get();
    }

    boolean runsInBackground() {
        return daemonize.get() && supervised.get().detect() == Supervisor.NO;
    }

    /** A failure is only logged: the stock file names a directory that few users may write. */
    void writePidFile(Lifecycle lifecycle, Log log) {
        String name =
                pidFile.get().isEmpty() && runsInBackground() ? DAEMON_PID_FILE : pidFile.get();
        if (name.isEmpty()) {
            return;
        }
        try {
            Path file = settings.resolve(name);
            Files.writeString(file, ProcessHandle.current().pid() + "\n");
            lifecycle.onStop(() -> remove(file, log));
        } catch (IOException | InvalidPathException e) {
            log.warning("Failed to write PID file: " + e);
        }
    }

    private static void remove(Path file, Log log) {
        log.notice("Removing the pid file.");
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            log.warning("Failed to remove PID file: " + e);
        }
    }
}
