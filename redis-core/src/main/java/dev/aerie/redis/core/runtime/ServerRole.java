package dev.aerie.redis.core.runtime;

import dev.aerie.redis.api.host.ServerEvent;
import dev.aerie.redis.log.Log;

/** Whether the server is a primary or a replica. Replication sets it. */
public final class ServerRole {
    private final Log log;
    private final ServerEvents events;
    private boolean replica;

    public ServerRole(Log log, ServerEvents events) {
        this.events = events;
        this.log = log;
    }

    public boolean isReplica() {
        return replica;
    }

    public void setReplica(boolean replica) {
        boolean hasChanged = this.replica != replica;
        this.replica = replica;
        log.setRole(replica ? 'S' : 'M');
        if (hasChanged) {
            events.publish(replica ? ServerEvent.BECAME_REPLICA : ServerEvent.BECAME_PRIMARY);
        }
    }
}
