package dev.aerie.redis.store.stream;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.store.snapshot.CommandOutput;
import dev.aerie.redis.store.snapshot.ValuePart;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;

/**
 * A frozen stream that one RESTORE would take too long to load. As commands, it is a RESTORE of the
 * stream without entries, an XADD for each entry, and an XSETID. So groups and producers keep all
 * of their state.
 */
final class LargeStreamSnapshot implements ValueSnapshot {
    private static final int MIN_BYTES = 4 << 20;
    private static final int SLICE_BYTES = 128 * 1024;

    /** What writing an argument costs a slice beside its length. */
    private static final int ARGUMENT_COST_BYTES = 24;

    /** Passes parts to one kind of target, and leaves the value open. */
    private record TargetFilter(ValueSink sink, boolean hasRdbTarget) implements ValueSink {
        @Override
        public void write(ValuePart part) {
            sink.write(
                    hasRdbTarget
                            ? ValuePart.of(part::writeRdb, _ -> {})
                            : ValuePart.of(_ -> {}, part::writeCommands));
        }

        @Override
        public void end() {}

        @Override
        public boolean hasCommandTarget() {
            return !hasRdbTarget;
        }
    }

    private final StreamSnapshot whole;
    private final StreamSnapshot withoutEntries;
    private final StreamNodeCursor cursor;
    private final PageDirectory.Listing nodes;
    private final Bytes lastId;
    private final Bytes maxDeletedId;
    private final long entriesAdded;
    private boolean isRdbWritten;
    private boolean isRestoreWritten;
    private int nextNode;
    private long budgetBytes;

    LargeStreamSnapshot(StreamData stream, int rdbType, StreamNodeCursor cursor) {
        whole = new StreamSnapshot(stream, rdbType, true);
        withoutEntries = new StreamSnapshot(stream, rdbType, false);
        this.cursor = cursor;
        nodes = stream.nodes.createListing();
        lastId = formatId(stream.lastId);
        maxDeletedId = formatId(stream.maxDeletedId);
        entriesAdded = stream.entriesAdded;
    }

    /** A stream from an RDB file may have counters that XADD and XSETID would reject or change. */
    static boolean accepts(StreamData stream) {
        return stream.blocks.bytes() >= MIN_BYTES
                && stream.firstId.isAfter(StreamId.MIN)
                && !stream.maxDeletedId.isAfter(stream.lastId)
                && stream.entriesAdded < Long.MAX_VALUE / 2;
    }

    @Override
    public boolean writeSlice(ValueSink sink) {
        if (!isRdbWritten && sink.hasRdbTarget()) {
            isRdbWritten = whole.writeSlice(new TargetFilter(sink, true));
        } else if (sink.hasCommandTarget() && !isRestoreWritten) {
            isRestoreWritten = withoutEntries.writeSlice(new TargetFilter(sink, false));
            if (isRestoreWritten) {
                sink.write(ValuePart.of(_ -> {}, CommandOutput::writeRestore));
            }
        } else if (sink.hasCommandTarget() && nextNode < nodes.count()) {
            for (budgetBytes = SLICE_BYTES;
                    budgetBytes > 0 && nextNode < nodes.count();
                    nextNode++) {
                sink.write(ValuePart.of(_ -> {}, this::writeNode));
                budgetBytes -= ARGUMENT_COST_BYTES;
            }
        } else {
            sink.write(ValuePart.of(_ -> {}, this::writeCounters));
            sink.end();
            return true;
        }
        return false;
    }

    private void writeNode(CommandOutput out) {
        cursor.seekFrozenNode(nodes.address(nextNode), nodes.id(nextNode));
        while (cursor.stepForward()) {
            if (!cursor.isDeleted()) {
                int textCount = 2 * cursor.fieldCount();
                out.beginCommand("XADD", 1L + textCount);
                out.writeArgument(formatId(cursor.id()));
                budgetBytes -= 3 * ARGUMENT_COST_BYTES;
                for (int i = 0; i < textCount; i++) {
                    ByteSource text = cursor.nextText();
                    out.writeArgument(text);
                    budgetBytes -= ARGUMENT_COST_BYTES + text.length();
                }
            }
        }
    }

    private void writeCounters(CommandOutput out) {
        out.beginCommand("XSETID", 5);
        out.writeArgument(lastId);
        out.writeArgument(Bytes.of("ENTRIESADDED"));
        out.writeArgument(entriesAdded);
        out.writeArgument(Bytes.of("MAXDELETEDID"));
        out.writeArgument(maxDeletedId);
    }

    private static Bytes formatId(StreamId id) {
        return Bytes.of(id.toString());
    }
}
