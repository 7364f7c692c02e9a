package dev.aerie.ae.spi;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Per-socket state in a growable array, indexed by handle or descriptor. */
public final class SocketTable<T> {
    private @Nullable Object[] slots = new @Nullable Object[16];

    public SocketTable() {}

    /** Returns a copy of the entries, in index order. */
    public List<T> toList() {
        return IntStream.range(0, slots.length)
                .filter(index -> slots[index] != null)
                .mapToObj(this::get)
                .toList();
    }

    @SuppressWarnings("unchecked") // Only put stores anything.
    public @Nullable T find(int index) {
        return index >= 0 && index < slots.length ? (T) slots[index] : null;
    }

    public T get(int index) {
        T socket = find(index);
        if (socket == null) {
            throw new IllegalArgumentException("No open socket has the handle " + index);
        }
        return socket;
    }

    public void put(int index, T socket) {
        if (index >= slots.length) {
            slots = Arrays.copyOf(slots, 2 * Integer.highestOneBit(index));
        }
        slots[index] = socket;
    }

    public T remove(int index) {
        T socket = get(index);
        slots[index] = null;
        return socket;
    }
}
