package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.CommandModule;
import java.util.List;

/**
 * The modules that an embedding program passes to a server, as an optional service. Each replaces a
 * module of the same class that {@link java.util.ServiceLoader} finds.
 */
public record ProvidedModules(List<CommandModule> modules) {
    public ProvidedModules {
        modules = List.copyOf(modules);
    }
}
