package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Slots;

/** The services that the cluster protocol needs from the server. */
public interface ProtocolHost {
    /** Returns once {@code text} is durable in nodes.conf, and throws on failure. */
    void save(String text);

    /** The topology has changed and is saved, or the cluster has gone up or down. */
    void reconfigure();

    /** Returns the replication offset. */
    long getReplicationOffset();

    /** Returns the time since a replica last received data from its primary. */
    long getDataAgeMillis();

    /** Whether a replica could not apply its primary's data. */
    boolean hasDiverged();

    /** Pauses writes so that the offset is final. Returns false if that is not possible now. */
    boolean pauseWrites();

    void resumeWrites();

    /** Deletes the keys of slots that another node has taken. */
    void deleteKeys(Slots slots);

    void deliver(Body.Publication publication, boolean toShard);

    void log(String event);

    /** Logs an event that every heartbeat can repeat. */
    default void logVerbose(String event) {}
}
