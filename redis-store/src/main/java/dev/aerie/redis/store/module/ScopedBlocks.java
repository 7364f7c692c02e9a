package dev.aerie.redis.store.module;

import dev.aerie.redis.store.memory.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The view of a value for a guarded loader or locator. It works only during one call. */
final class ScopedBlocks implements BlockWriter {
    private final CallbackScope scope;
    private @Nullable BlockView view;

    ScopedBlocks(CallbackScope scope, BlockView view) {
        this.scope = scope;
        this.view = view;
    }

    /** Ends the call. The next may get another handle. */
    void expire() {
        view = null;
    }

    private BlockView getView() {
        scope.checkEntered();
        if (view == null) {
            throw new IllegalStateException("These blocks belong to a slice that has returned");
        }
        return view;
    }

    @Override
    public Memory memory() {
        return getView().memory();
    }

    @Override
    public int findSize(int block) {
        return getView().findSize(block);
    }

    @Override
    public long getAddress(int block, int offset, long count) {
        return getView().getAddress(block, offset, count);
    }

    @Override
    public long getWritableAddress(int block, int offset, long count) {
        return getView().getWritableAddress(block, offset, count);
    }

    @Override
    public MemorySegment asSegment(int block) {
        return getView().asSegment(block);
    }

    @Override
    public int allocate(int size) {
        return getView().allocate(size);
    }

    @Override
    public void resize(int block, int size) {
        getView().resize(block, size);
    }

    @Override
    public void free(int block) {
        getView().free(block);
    }

    @Override
    public void addReservedBytes(long delta) {
        getView().addReservedBytes(delta);
    }
}
