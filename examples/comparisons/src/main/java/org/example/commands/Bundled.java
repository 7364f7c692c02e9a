package org.example.commands;

import dev.aerie.redis.api.BundledModule;
import dev.aerie.redis.api.Registrar;

/** Adds THROTTLE's handler as the command of a bundled module. */
public final class Bundled implements BundledModule {
    public static final String NAME = "EMBEDDED";

    @Override
    public void install(Registrar registrar) {
        registrar.add(BuiltIn.copyThrottle(NAME));
    }
}
