package dev.aerie.redis.store.memory;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Issues read-only segments of stored memory that throw once the scope is closed, or on another
 * thread. Binding a segment to a scope needs native access. Without it, a retained segment can read
 * stale bytes, but is still bounds-checked and cannot outlive its mapping.
 */
public final class SegmentScope implements AutoCloseable {
    private static final boolean HAS_NATIVE_ACCESS =
            SegmentScope.class.getModule().isNativeAccessEnabled();

    private final Memory memory;

    @SuppressWarnings("MustBeClosedChecker") // close does that
    private final Arena arena = Arena.ofConfined();

    public SegmentScope(Memory memory) {
        this.memory = memory;
    }

    public MemorySegment createView(long address, int length) {
        MemorySegment view = memory.readOnlyView(address, length);
        return HAS_NATIVE_ACCESS ? view.reinterpret(arena, null) : view;
    }

    @Override
    public void close() {
        arena.close();
    }
}
