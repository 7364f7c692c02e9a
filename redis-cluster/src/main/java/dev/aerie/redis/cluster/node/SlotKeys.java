package dev.aerie.redis.cluster.node;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.IncrementalTaskRunner;
import dev.aerie.redis.store.ClusterSlots;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Access to keys by hash slot. The keys of a slot that another node has taken are deleted in
 * slices, between commands.
 */
public final class SlotKeys {
    private static final int SLICE_KEYS = 512;

    private final CommandReplayer.Factory replayers;
    private final Propagation propagation;
    private final Database database;
    private final ClusterSlots slots;
    private final BitSet slotsToDelete = new BitSet();

    SlotKeys(
            Store store,
            Propagation propagation,
            ClientPause pause,
            CommandReplayer.Factory replayers,
            IncrementalTaskRunner tasks) {
        this.replayers = replayers;
        this.propagation = propagation;
        database = store.database(0);
        slots = store.slots();
        // The replication offset must not advance during a pause.
        tasks.add(() -> !slotsToDelete.isEmpty() && !pause.isActive() && deleteSlice());
    }

    public boolean isEmpty() {
        return database.getStoredKeyCount() == 0;
    }

    /** Returns whether clients must not see the keys of {@code slot}, which another shard owns. */
    public boolean isHidden(int slot) {
        return slots.isHidden(slot);
    }

    public long count(int slot) {
        return database.countKeysInSlot(slot);
    }

    /**
     * Returns fewer than {@code limit} keys only if the slot has no more, which ends a resharding
     * loop.
     */
    public List<Bytes> list(int slot, long limit) {
        long stored = count(slot);
        List<Bytes> keys = new ArrayList<>();
        for (long scanned = 0; keys.size() < limit && scanned < stored; ) { // some may have expired
            scanned = Math.min(Math.max(limit, 2 * scanned), stored);
            keys.clear();
            database.scanSlot(slot, scanned, (key, _) -> keys.add(key.copy()));
        }
        return keys.subList(0, (int) Math.min(limit, keys.size()));
    }

    /** Deletes {@code keys} on behalf of {@code call}, which is propagated as their DEL. */
    public static void deleteAndPropagate(List<Bytes> keys, Call call, Db db) {
        for (Bytes key : keys) {
            try (Value value = db.forOverwrite(key, Type.ANY)) {
                value.delete();
            }
        }
        if (!keys.isEmpty()) {
            keys.forEach(call.propagate("DEL")::add);
        }
    }

    /** As FLUSHALL ASYNC, even if that has been renamed. */
    public void flush() {
        try (var replay = replayers.createReplayer()) {
            for (Bytes argument : List.of(Bytes.of("FLUSHALL"), Bytes.of("ASYNC"))) {
                replay.arguments().add(argument.array(), argument.offset(), argument.length());
            }
            replay.run(replay.bind());
        }
    }

    void scheduleDeletion(Slots lostSlots) {
        slotsToDelete.or(lostSlots.toBitSet());
    }

    /** Called on becoming a replica, whose keys only its primary may delete. */
    void cancelDeletion() {
        slotsToDelete.clear();
    }

    /**
     * Deletes synchronously, since a slot may be assigned to this node again and must then be
     * empty.
     */
    void finishDeletion() {
        while (!slotsToDelete.isEmpty()) {
            deleteSlice();
        }
    }

    private boolean deleteSlice() {
        for (int budget = SLICE_KEYS; budget > 0 && !slotsToDelete.isEmpty(); ) {
            int slot = slotsToDelete.nextSetBit(0);
            List<Bytes> keys = list(slot, budget);
            keys.forEach(this::delete);
            slotsToDelete.set(slot, keys.size() == budget);
            budget -= Math.max(keys.size(), 1);
        }
        return !slotsToDelete.isEmpty();
    }

    private void delete(Bytes key) {
        try (Value value = database.forOverwrite(key, Type.ANY)) {
            if (value.delete()) {
                propagation.write(0, "DEL").add(key);
            }
        }
    }
}
