import org.jspecify.annotations.NullMarked;

/** Primaries and replicas, on Redis's own protocol. What it exports is for Aerie's subsystems. */
@NullMarked
module dev.aerie.redis.replication {
    requires transitive dev.aerie.redis.core;
    requires dev.aerie.redis.persistence;

    exports dev.aerie.redis.replication to
            dev.aerie.redis.cluster;
    exports dev.aerie.redis.replication.replica to
            dev.aerie.redis.cluster;

    provides dev.aerie.redis.core.spi.Subsystem with
            dev.aerie.redis.replication.ReplicationSubsystem;
}
