import org.jspecify.annotations.NullMarked;

/** RESP2, RESP3 and inline requests: parsed in place, and answered into an output buffer. */
@NullMarked
module dev.aerie.redis.protocol {
    requires transitive dev.aerie.ae.net;
    requires transitive dev.aerie.redis.api;

    exports dev.aerie.redis.protocol to
            dev.aerie.redis.admin,
            dev.aerie.redis.cli,
            dev.aerie.redis.cluster,
            dev.aerie.redis.config,
            dev.aerie.redis.core,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
}
