package dev.aerie.redis.server;

import dev.aerie.redis.core.spi.Subsystem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/**
 * Detects a shaded jar whose service files overwrote each other. Such a server would start without
 * most of its subsystems, command modules and backends.
 */
final class ServiceFileCheck {
    /** Each comes from another jar, with a service file of the same name. */
    private static final List<String> BUILT_IN_SUBSYSTEMS =
            List.of(
                    "dev.aerie.redis.admin.AdminSubsystem",
                    "dev.aerie.redis.cluster.ClusterSubsystem",
                    "dev.aerie.redis.modulehost.ModuleHostSubsystem",
                    "dev.aerie.redis.persistence.PersistenceSubsystem",
                    "dev.aerie.redis.replication.ReplicationSubsystem",
                    "dev.aerie.redis.scripting.ScriptingSubsystem");

    private ServiceFileCheck() {}

    /** Throws if the class of a built-in subsystem is present, but is not provided as a service. */
    static void verifyProviders() throws IOException {
        var missing = new ArrayList<>(BUILT_IN_SUBSYSTEMS);
        ServiceLoader.load(Subsystem.class).stream()
                .forEach(provider -> missing.remove(provider.type().getName()));
        missing.removeIf(name ->
                ServiceFileCheck.class.getResource("/" + name.replace('.', '/') + ".class")
                        == null);
        if (!missing.isEmpty()) {
            throw new IOException(
                    "ServiceLoader does not find %s. A shaded jar must merge the files in META-INF/services: use Maven Shade's ServicesResourceTransformer, or Gradle Shadow's mergeServiceFiles()"
                            .formatted(String.join(", ", missing)));
        }
    }
}
