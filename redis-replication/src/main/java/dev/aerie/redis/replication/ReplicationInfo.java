package dev.aerie.redis.replication;

import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.replication.primary.ReplicaRegistry;
import dev.aerie.redis.replication.replica.PrimaryAddress;
import dev.aerie.redis.replication.replica.PrimaryLink;

/** The replication section of INFO. */
final class ReplicationInfo {
    private final PrimaryLink link;
    private final ReplicaRegistry replicas;
    private final ReplicationHistory history;
    private final Failover failover;
    private final ReplicationSettings settings;

    ReplicationInfo(
            PrimaryLink link,
            ReplicaRegistry replicas,
            ReplicationHistory history,
            Failover failover,
            ReplicationSettings settings) {
        this.link = link;
        this.replicas = replicas;
        this.history = history;
        this.failover = failover;
        this.settings = settings;
    }

    void addInfoFields(InfoFields fields) {
        PrimaryAddress address = link.getAddress();
        fields.add("role", address == null ? "master" : "slave");
        if (address != null) {
            link.addInfoFields(fields, address);
            // Sentinel never promotes a replica with priority 0.
            fields.add("slave_priority", link.getApplyError() != null ? 0 : settings.priority.get())
                    .add("slave_read_only", settings.readOnly.get() ? 1 : 0)
                    .add("replica_announced", settings.announced.get() ? 1 : 0);
        }
        replicas.addInfoFields(fields);
        fields.add("master_failover_state", failover.getStateName());
        history.addInfoFields(fields);
    }
}
