import org.jspecify.annotations.NullMarked;

/** Configuration files, the setting registry and the log. Its exports are internal to Aerie. */
@NullMarked
module dev.aerie.redis.config {
    requires transitive dev.aerie.redis.api;
    requires dev.aerie.redis.protocol;

    exports dev.aerie.redis.config to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.core,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;
    exports dev.aerie.redis.log to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.core,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;
}
