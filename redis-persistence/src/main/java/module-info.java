import org.jspecify.annotations.NullMarked;

/** RDB and append-only files, without a fork. What it exports is for Aerie's own subsystems. */
@NullMarked
module dev.aerie.redis.persistence {
    requires transitive dev.aerie.redis.core;
    requires org.jctools.core;

    exports dev.aerie.redis.persistence to
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.persistence.aof to
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.server;
    exports dev.aerie.redis.persistence.disk to
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.server;
    exports dev.aerie.redis.persistence.load to
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.persistence.rdb to
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting;
    exports dev.aerie.redis.persistence.snapshot to
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting;

    provides dev.aerie.redis.core.spi.Subsystem with
            dev.aerie.redis.persistence.PersistenceSubsystem;
}
