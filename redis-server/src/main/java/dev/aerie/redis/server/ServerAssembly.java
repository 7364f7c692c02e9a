package dev.aerie.redis.server;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.Server;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.spi.Subsystem;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.modulehost.ProvidedModules;
import dev.aerie.redis.persistence.disk.SystemDisk;
import java.io.IOException;
import java.util.List;

/** Builds a server for both {@link Main} and {@link AerieServer}. */
final class ServerAssembly {
    private ServerAssembly() {}

    /**
     * Returns a server that listens but does not run yet.
     *
     * @param modules installed beside those that {@link java.util.ServiceLoader} finds
     * @param owner connects the server to the program that runs it
     */
    static Server assemble(
            SettingRegistry settings,
            Log log,
            Clock clock,
            List<CommandModule> modules,
            Subsystem owner)
            throws IOException {
        ServiceFileCheck.verifyProviders();
        var builder =
                Server.builder(settings, log, clock)
                        .service(ProvidedModules.class, new ProvidedModules(modules));
        if (Libc.isLinuxAvailable()) {
            builder.service(Disk.class, new SystemDisk(Libc::dropFromPageCache));
        }
        return builder.providedSubsystems().subsystem(owner).build();
    }
}
