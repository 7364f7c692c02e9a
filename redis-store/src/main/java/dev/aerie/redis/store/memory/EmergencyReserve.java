package dev.aerie.redis.store.memory;

/**
 * Holds an unused mapping, and releases it when the OS first fails another mapping. The running
 * command can then finish, and the store's owner can reject later commands before they start.
 */
final class EmergencyReserve {
    /** Checked memory is resident as soon as it is mapped, so there the reserve has a price. */
    static final long BYTES = Memory.CHECKED ? 2 << 20 : 64 << 20;

    private final MemoryMapper mapper;
    private long address;
    private Runnable onReleased = () -> {};

    EmergencyReserve(MemoryMapper mapper) {
        this.mapper = mapper;
        this.address = mapper.map(BYTES);
    }

    void onReleased(Runnable listener) {
        onReleased = listener;
    }

    boolean isReleased() {
        return address == 0;
    }

    /** As {@link MemoryMapper#map}, at the cost of the reserve if need be. */
    long map(long bytes) {
        try {
            return mapper.map(bytes);
        } catch (OutOfMemoryError rejection) {
            if (isReleased() || bytes > BYTES) {
                throw rejection;
            }
            mapper.unmap(address, BYTES);
            address = 0;
            onReleased.run();
            return mapper.map(bytes);
        }
    }

    /** Whether the system would grant this much more. */
    boolean isAvailable(long bytes) {
        try {
            mapper.unmap(mapper.map(bytes), bytes);
            return true;
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    /** Maps the reserve again, if that leaves some memory available for other allocations. */
    void restore() {
        if (isReleased() && isAvailable(BYTES + BYTES / 4)) {
            address = mapper.map(BYTES);
        }
    }
}
