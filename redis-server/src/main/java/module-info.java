import org.jspecify.annotations.NullMarked;

/** The Aerie server: its {@code main}, and the API that embeds it. */
@NullMarked
module dev.aerie.redis.server {
    requires transitive dev.aerie.redis.api;
    requires dev.aerie.redis.core;
    requires dev.aerie.redis.modulehost;
    requires dev.aerie.redis.persistence;
    requires java.management;
    requires jdk.unsupported;

    exports dev.aerie.redis.server;

    uses dev.aerie.redis.core.spi.Subsystem;
}
