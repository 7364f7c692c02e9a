package dev.aerie.redis.server.check;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.listener.Listeners;
import dev.aerie.redis.core.runtime.ExpiryControl;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.core.spi.ServiceRegistry;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.persistence.StartupRecovery;
import dev.aerie.redis.persistence.aof.FileChecks;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.store.Store;
import java.util.List;
import java.util.stream.Stream;

/** Wires a server whose only work is one {@link CheckRun}. */
public final class CheckSubsystem implements Subsystem {
    private final CheckRun run;

    public CheckSubsystem(CheckRun run) {
        this.run = run;
    }

    @Override
    public void install(ServiceRegistry services) {
        services.get(StartupRecovery.class).ignoreFiles();
        services.get(Listeners.class).allowNoListeners();
        // The summary counts what the files hold, however old they are.
        services.get(ExpiryControl.class).setExpiredAccessAllowed(true);
        var checks = services.get(FileChecks.class);
        var loading = services.get(LoadingState.class);
        var store = services.get(Store.class);
        var lifecycle = services.get(Lifecycle.class);
        services.get(Startup.class)
                .addTask(() -> run.start(checks, loading, store).thenRun(lifecycle::stop));
    }

    /**
     * No server logs these commands, and a check must not change settings, files or other servers.
     */
    @Override
    public void start(ServiceRegistry services) {
        var commands = services.get(CommandTable.class);
        for (CommandEntry command : List.copyOf(commands.all())) {
            if (command.name().equals("migrate")
                    || Stream.concat(Stream.of(command), command.subcommands().stream())
                            .anyMatch(entry -> entry.has(Flag.ADMIN) && !entry.has(Flag.WRITE))) {
                commands.remove(command);
            }
        }
    }
}
