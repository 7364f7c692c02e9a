package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.bytes.ByteSource;

/** A range of an off-heap value, readable for as long as the guard of its handle is. */
final class GuardedSlice implements ByteSource {
    private final ValueGuard guard;
    private final ByteSource slice;

    GuardedSlice(ValueGuard guard, ByteSource slice) {
        this.guard = guard;
        this.slice = slice;
    }

    /** Returns what {@code bytes} guards, so that a reply can pin it instead of copying it. */
    static ByteSource unwrap(ByteSource bytes) {
        return bytes instanceof GuardedSlice guarded ? guarded.getSlice() : bytes;
    }

    private ByteSource getSlice() {
        guard.target();
        return slice;
    }

    @Override
    public int length() {
        return slice.length();
    }

    @Override
    public void copyTo(int from, byte[] target, int targetOffset, int count) {
        getSlice().copyTo(from, target, targetOffset, count);
    }
}
