import org.jspecify.annotations.NullMarked;

/**
 * Clients, the command processor, propagation and the cron. What it exports is for Aerie's own
 * subsystems, and changes freely.
 */
@NullMarked
module dev.aerie.redis.core {
    requires transitive dev.aerie.ae;
    requires transitive dev.aerie.ae.tls;
    requires transitive dev.aerie.redis.api;
    requires transitive dev.aerie.redis.config;
    requires transitive dev.aerie.redis.protocol;
    requires transitive dev.aerie.redis.store;
    requires HdrHistogram;
    requires java.management;
    requires jdk.management;
    requires org.agrona;
    requires org.jctools.core;

    exports dev.aerie.redis.core to
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;
    exports dev.aerie.redis.core.access to
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.acl to
            dev.aerie.redis.modulehost;
    exports dev.aerie.redis.core.blocking to
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.replication;
    exports dev.aerie.redis.core.client to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.command to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;
    exports dev.aerie.redis.core.connection to
            dev.aerie.redis.modulehost;
    exports dev.aerie.redis.core.disk to
            dev.aerie.redis.cluster,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;
    exports dev.aerie.redis.core.info to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.keyspace to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication;
    exports dev.aerie.redis.core.limits to
            dev.aerie.redis.replication;
    exports dev.aerie.redis.core.listener to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.memory to
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.monitoring to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.net to
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.processor to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.propagation to
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.testkit;
    exports dev.aerie.redis.core.pubsub to
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.runtime to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;
    exports dev.aerie.redis.core.shutdown to
            dev.aerie.redis.cluster,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.spi to
            dev.aerie.redis.admin,
            dev.aerie.redis.cluster,
            dev.aerie.redis.modulehost,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server,
            dev.aerie.redis.testkit;
    exports dev.aerie.redis.core.stats to
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication,
            dev.aerie.redis.scripting,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.tls to
            dev.aerie.redis.cluster,
            dev.aerie.redis.replication,
            dev.aerie.redis.server;
    exports dev.aerie.redis.core.transaction to
            dev.aerie.redis.cluster,
            dev.aerie.redis.persistence,
            dev.aerie.redis.replication;

    uses dev.aerie.redis.core.spi.Subsystem;
}
