import org.jspecify.annotations.NullMarked;

/** Loads command modules, and guards the server against their errors. */
@NullMarked
module dev.aerie.redis.modulehost {
    requires dev.aerie.redis.core;

    exports dev.aerie.redis.modulehost to
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;

    uses dev.aerie.redis.api.CommandModule;

    provides dev.aerie.redis.core.spi.Subsystem with
            dev.aerie.redis.modulehost.ModuleHostSubsystem;
}
