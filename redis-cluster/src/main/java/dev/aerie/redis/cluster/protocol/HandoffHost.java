package dev.aerie.redis.cluster.protocol;

import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.TaskAnnouncement;
import dev.aerie.redis.cluster.wire.Slots;
import java.util.function.Consumer;

/** The services that the handoff of migrated slots needs from the server. */
public interface HandoffHost {
    /** A position in this node's writes. */
    @FunctionalInterface
    interface WriteBarrier {
        /** Returns whether {@code replicaCount} replicas have acknowledged the position. */
        boolean isReached(int replicaCount);
    }

    /** Appends {@code announcement} to the replication stream. */
    void announce(TaskAnnouncement announcement);

    /**
     * Returns a barrier after all writes so far. If {@code includesDisk}, it awaits their fsync
     * too.
     */
    WriteBarrier createBarrier(boolean includesDisk);

    /**
     * Asks {@code target} for the state of the import {@code taskId}. {@code callback} later gets
     * true if that can no longer take its slots, and false if it can or if there is no answer.
     */
    void queryImport(Node target, String taskId, Consumer<Boolean> callback);

    /** Deletes the keys of {@code slots} here and on the replicas, unless that must wait. */
    boolean tryTrim(Slots slots);
}
