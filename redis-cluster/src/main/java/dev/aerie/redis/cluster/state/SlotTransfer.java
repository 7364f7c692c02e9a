package dev.aerie.redis.cluster.state;

import dev.aerie.redis.cluster.wire.Slots;

/**
 * The identity of an atomic slot migration: its task id, the ids of its two nodes, and its slots.
 */
public record SlotTransfer(String id, String sourceId, String targetId, Slots slots) {
    public SlotTransfer withSlots(Slots otherSlots) {
        return new SlotTransfer(id, sourceId, targetId, otherSlots);
    }
}
