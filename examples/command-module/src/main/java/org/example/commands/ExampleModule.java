package org.example.commands;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Registrar;

/**
 * A rate limiter that keeps its state in a string, a heap type (Bloom filters), an off-heap type
 * (sample series) and an index over hashes.
 */
public final class ExampleModule implements CommandModule {
    @Override
    public String name() {
        return "example";
    }

    @Override
    public void install(Registrar registrar) {
        registrar.add(Throttle.COMMAND);
        BloomCommands.install(registrar);
        SeriesCommands.install(registrar);
        IndexCommands.install(registrar);
    }
}
