package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.host.KeyspaceObserver.Cause;
import dev.aerie.redis.api.value.Type;
import java.util.BitSet;
import org.agrona.collections.LongArrayList;

/**
 * Hides and reveals cluster slots. Observers receive only the deletions in a hidden slot, and all
 * of its keys once it is revealed, in slices.
 */
public final class SlotVisibility {
    private static final int SLICE_KEYS = 64;

    private final StoreContext context;
    private final KeyHandleStack handles;

    /** The revealed slots whose keys have yet to be reported. */
    private final BitSet unreportedSlots = new BitSet();

    private final LongArrayList found = new LongArrayList();
    private final BytesBuilder key = new BytesBuilder();

    /** The position in the slot that is being reported, or 0. */
    private long position;

    public SlotVisibility(StoreContext context, KeyHandleStack handles) {
        this.context = context;
        this.handles = handles;
    }

    /** Hides exactly {@code slots}. */
    public void setHiddenSlots(BitSet slots) {
        BitSet hiddenSlots = context.hiddenSlots();
        unreportedSlots.or(hiddenSlots);
        unreportedSlots.andNot(slots);
        hiddenSlots.clear();
        hiddenSlots.or(slots);
        position = 0;
    }

    public boolean hasWork() {
        return !unreportedSlots.isEmpty();
    }

    /** Reports some keys of the revealed slots of {@code table}. */
    public void runSlice(KeyTable table) {
        if (!table.hasObservedKeys()) {
            unreportedSlots.clear();
            position = 0;
        }
        found.clear();
        while (hasWork() && found.size() < SLICE_KEYS) {
            int slot = unreportedSlots.nextSetBit(0);
            position = table.scanInPartition(slot, position, SLICE_KEYS - found.size(), found);
            unreportedSlots.set(slot, position != 0);
        }
        for (int i = 0; i < found.size(); i++) {
            long record = found.getLong(i);
            if (context.getEncoding(record).isObserved()) {
                reportKey(table, record);
            }
        }
    }

    private void reportKey(KeyTable table, long record) {
        context.records().key(record, key);
        KeyHandle handle = handles.push();
        try {
            handle.open(0, table, key, context.hasher().compute(key), record, false);
            context.observers().notifyKeyChanged(handle, Type.ANY, Cause.LOAD);
        } finally {
            handle.close();
        }
    }
}
