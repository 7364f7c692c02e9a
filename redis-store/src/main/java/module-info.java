import org.jspecify.annotations.NullMarked;

/** The off-heap keyspace. No address leaves this module. */
@NullMarked
module dev.aerie.redis.store {
    requires transitive dev.aerie.redis.api;
    requires com.dynatrace.hash4j;
    requires com.ning.compress.lzf;
    requires org.agrona;

    exports dev.aerie.redis.store to
            dev.aerie.redis.core,
            dev.aerie.redis.admin,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.scripting,
            dev.aerie.redis.replication,
            dev.aerie.redis.cluster,
            dev.aerie.redis.server;
    exports dev.aerie.redis.store.key to
            dev.aerie.redis.core,
            dev.aerie.redis.admin,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.scripting,
            dev.aerie.redis.replication,
            dev.aerie.redis.cluster,
            dev.aerie.redis.server;
    exports dev.aerie.redis.store.module to
            dev.aerie.redis.modulehost;
    exports dev.aerie.redis.store.rdb to
            dev.aerie.redis.cluster,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting;
    exports dev.aerie.redis.store.snapshot to
            dev.aerie.redis.cluster,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication;
    exports dev.aerie.redis.store.spi to
            dev.aerie.redis.core,
            dev.aerie.redis.admin,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.scripting,
            dev.aerie.redis.replication,
            dev.aerie.redis.cluster;
}
