package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.index.HashIndex;
import dev.aerie.redis.store.snapshot.PartRange;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.agrona.collections.LongArrayList;

/**
 * Saves a frozen hash or set in slices, the way the keyspace is saved: a cursor scans the members,
 * and one that changes before the cursor reaches it leaves its old block here.
 */
final class MemberTableSnapshot implements ValueSnapshot {
    private static final int SLICE_BYTES = 256 * 1024;

    private final MemberTable members;
    private final HashIndex index;
    private final long root;
    private final MemberWriter writer;
    private final Runnable onComplete;
    private final long size;
    private final LongArrayList found = new LongArrayList();

    /** Blocks of unsaved members that this snapshot owns. */
    private final LongArrayList preserved = new LongArrayList();

    private boolean isStarted;
    private boolean isScanComplete;
    private long position;

    /** The member larger than a slice that is being written, or 0. It counts as unsaved. */
    private long oversized;

    private boolean ownsOversized;
    private long oversizedOffset;

    MemberTableSnapshot(MemberTable members, long root, MemberFormat format, Runnable onComplete) {
        this.members = members;
        this.index = members.index();
        this.root = root;
        this.writer = new MemberWriter(format);
        this.onComplete = onComplete;
        this.size = index.size(root);
    }

    /** Takes ownership of the unsaved {@code member}, which has left the index. */
    void preserve(long member) {
        if (member == oversized) {
            ownsOversized = true;
        } else {
            preserved.addLong(member);
        }
    }

    @Override
    public boolean writeSlice(ValueSink sink) {
        if (!isStarted) {
            writer.writeHeader(size, sink);
            isStarted = true;
        }
        if (oversized != 0) {
            continueOversized(sink);
        } else {
            writePreserved(sink);
            if (!isScanComplete && oversized == 0) {
                writeSegment(sink);
            }
        }
        if (!isScanComplete || !preserved.isEmpty() || oversized != 0) {
            return false;
        }
        sink.end();
        onComplete.run();
        return true;
    }

    private void writePreserved(ValueSink sink) {
        long budgetBytes = SLICE_BYTES / 2;
        while (budgetBytes > 0 && !preserved.isEmpty()) {
            long block = preserved.popLong();
            long bytes = members.bytes(block);
            if (bytes > SLICE_BYTES) {
                beginOversized(block, true);
                return;
            }
            sink.write(writer.wrap(block));
            budgetBytes -= bytes + Long.SIZE;
            members.free(block);
        }
    }

    private void writeSegment(ValueSink sink) {
        found.clear();
        long next = index.scanSegment(root, position, found);
        long budgetBytes = SLICE_BYTES;
        for (int i = 0; i < found.size(); i++) {
            long member = found.getLong(i);
            if (members.mark(member) != index.mark(root)) {
                if (budgetBytes <= 0) {
                    return;
                }
                long bytes = members.bytes(member);
                if (bytes > SLICE_BYTES) {
                    beginOversized(member, false);
                    return;
                }
                members.flipMark(member);
                sink.write(writer.wrap(member));
                budgetBytes -= bytes;
            }
        }
        position = next;
        isScanComplete = next == 0;
    }

    private void beginOversized(long member, boolean owned) {
        oversized = member;
        ownsOversized = owned;
        oversizedOffset = 0;
    }

    private void continueOversized(ValueSink sink) {
        sink.write(
                new PartRange(
                        writer.wrap(oversized), oversizedOffset, oversizedOffset + SLICE_BYTES));
        oversizedOffset += SLICE_BYTES;
        if (oversizedOffset
                >= members.bytes(oversized)) { // which exceeds the length of its strings
            if (ownsOversized) {
                members.free(oversized);
            } else {
                members.flipMark(oversized);
            }
            oversized = 0;
        }
    }
}
