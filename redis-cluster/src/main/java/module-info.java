import org.jspecify.annotations.NullMarked;

/** A node of Redis Cluster, and MIGRATE. */
@NullMarked
module dev.aerie.redis.cluster {
    requires dev.aerie.redis.core;
    requires dev.aerie.redis.persistence;
    requires dev.aerie.redis.replication;

    provides dev.aerie.redis.core.spi.Subsystem with
            dev.aerie.redis.cluster.ClusterSubsystem;
}
