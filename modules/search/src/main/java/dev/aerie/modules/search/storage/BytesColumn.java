package dev.aerie.modules.search.storage;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import org.jspecify.annotations.Nullable;

/** An optional byte string for each id. */
public final class BytesColumn {
    private final BlockHeap heap;
    private final LongColumn addresses;
    private final BytesView currentValue = new BytesView();

    public BytesColumn(BlockHeap heap) {
        this.heap = heap;
        addresses = new LongColumn(heap.getMemory());
    }

    /** Points {@code view} at the value of {@code id}, which is valid until that value changes. */
    public @Nullable Bytes get(int id, BytesView view) {
        long address = addresses.get(id);
        return address == 0 ? null : heap.getBytes(address, view);
    }

    /** Sets the value of {@code id}, or removes it if {@code value} is null. */
    public void set(int id, @Nullable Bytes value) {
        long address = addresses.get(id);
        if (address != 0) {
            if (heap.getBytes(address, currentValue).equals(value)) {
                return;
            }
            heap.free(address);
        }
        addresses.set(id, value == null ? 0 : heap.allocateBytes(value));
    }
}
