package dev.aerie.redis.cluster.state;

import dev.aerie.redis.cluster.wire.Slots;

/**
 * Slots on which a source shard accepts no write, since the target of {@code transfer} may have
 * taken them.
 *
 * @param configEpoch the source's config epoch at that time, which the target's claim exceeds
 */
public record Fence(SlotTransfer transfer, long configEpoch) {
    public Slots slots() {
        return transfer.slots();
    }
}
