package dev.aerie.redis.api.internal;

import dev.aerie.redis.api.BundledModule;

/** A part of the server's own command set. Unlike other bundled modules, it is never listed. */
public interface CoreModule extends BundledModule {}
