package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.memory.SegmentScope;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link KeyHandle} that precedes each write: it checks the access mode, invalidates
 * addresses, saves the old value for a snapshot and counts the change. It is a superclass, so that
 * its state costs a command no pointer dereference.
 */
abstract sealed class WriteTracker extends RecordEditor permits KeyHandle {
    private boolean writable;

    private boolean metadataChanged;

    private int writeCount;

    private long version;

    /** The scope of the segments that have been issued since the last change, or null. */
    private @Nullable SegmentScope segments;

    /** The observed type that the key had before its first write, or null. */
    private @Nullable Type<?> formerObservedType;

    /** What the writes count for beyond one change each. */
    private long extraChanges;

    private boolean isMoveSource;

    WriteTracker(KeyHandleStack stack, StoreContext context) {
        super(stack, context);
    }

    /** Clears the state of the previous key, when the handle is opened. */
    final void resetWrites(boolean writable) {
        this.writable = writable;
        metadataChanged = false;
        writeCount = 0;
        extraChanges = 0;
        isMoveSource = false;
        formerObservedType = null;
        version++;
    }

    final void disableWrites() {
        writable = false;
    }

    final boolean hasWrites() {
        return writeCount > 0;
    }

    final boolean hasMetadataChange() {
        return metadataChanged;
    }

    final @Nullable Type<?> getFormerObservedType() {
        return formerObservedType;
    }

    /**
     * Returns the number of changes that the writes count as, for a value that has {@code type}.
     */
    final long getChangeCount(Type<?> type) {
        // A string changes once, however many of its bytes were written.
        long changes = type == Type.STRING ? 1 : Math.max(1, writeCount + extraChanges);
        return isMoveSource ? changes - 1 : changes;
    }

    /** Returns a read-only segment that is closed by the next change, or with this handle. */
    public final MemorySegment createSegment(long address, int size) {
        if (segments == null) {
            segments = new SegmentScope(memory);
        }
        return segments.createView(address, size);
    }

    /** Ends the validity of every address that has been obtained through this handle. */
    final void invalidate() {
        version++;
        if (segments != null) {
            segments.close();
            segments = null;
        }
    }

    /** A number that increases before any change to the value, through whichever handle. */
    public final long version() {
        return version;
    }

    /**
     * Must be called before writing to the value or its body in place. The methods of {@link
     * KeyHandle} that change the record call it themselves.
     */
    public final void beforeWrite() {
        recordWrite();
        uncountKey();
    }

    final void recordWrite() {
        requireWritable();
        writeCount++;
        if (isObserved() && formerObservedType == null) {
            formerObservedType = type();
        }
        saveCurrentValue();
        recordModification();
    }

    private void recordModification() {
        if (context.lruLfuClock().isLrmEnabled() && record != 0) {
            setAccessStats(context.lruLfuClock().getInitialStats());
        }
    }

    /** Returns false if no observer can be interested in the current value. */
    final boolean isObserved() {
        return encoding != null && encoding.isObserved();
    }

    final void requireWritable() {
        if (!writable) {
            throw new IllegalStateException("The key was not opened for writing");
        }
    }

    /** Notes a change that is no write, but that tracking must see when this closes. */
    public final void markMetadataChanged() {
        metadataChanged = true;
        recordModification();
    }

    /** Makes the last write count as this many changes, such as the elements that it removed. */
    public final void countLastWriteAs(long changes) {
        extraChanges += changes - 1;
    }

    /** Says that what was removed here went to the target, where the move is counted. */
    public final void markMovedTo(KeyHandle target) {
        isMoveSource = target.table != null;
    }

    final void beforeConversion() {
        beforeWrite();
        countLastWriteAs(0);
    }

    /**
     * Saves the value for a running snapshot without counting as a write. It is for changes that no
     * command asked for, such as the removal of expired fields, which even a read handle may make.
     */
    public final void preserveForSnapshot() {
        saveCurrentValue();
        uncountKey();
    }

    private void saveCurrentValue() {
        invalidate();
        for (int i = 0; stack.depth() > 1 && i < stack.depth(); i++) {
            if (stack.getHandle(i).record == record) {
                stack.getHandle(i).invalidate();
            }
        }
        KeyTable owner = table;
        if (owner != null && record != 0) {
            owner.preserveForSnapshot(key, record);
        }
    }

    /** Runs a change that no command asked for, on any handle. It does not count as a write. */
    public final void runUncounted(Runnable change) {
        boolean wasWritable = writable;
        int counted = writeCount;
        long countedExtra = extraChanges;
        writable = true;
        try {
            change.run();
        } finally {
            writable = wasWritable;
            writeCount = counted;
            extraChanges = countedExtra;
        }
    }
}
