package dev.aerie.redis.core.runtime;

/** Which cluster slots this node has. It is a service only in cluster mode. */
public interface SlotOwnership {
    boolean isOwnedByNode(int slot);

    /** Returns whether this node or, if it is a replica, its primary owns {@code slot}. */
    boolean isOwnedByShard(int slot);

    /** Returns whether this node's shard owns every slot, and this node is migrating none. */
    boolean holdsAllSlots();
}
