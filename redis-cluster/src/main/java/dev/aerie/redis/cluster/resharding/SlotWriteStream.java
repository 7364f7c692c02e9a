package dev.aerie.redis.cluster.resharding;

import dev.aerie.ae.net.buffer.SendBuffer;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.net.OutputSource;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.PropagationSink;
import dev.aerie.redis.persistence.disk.SpoolFactory;
import dev.aerie.redis.persistence.disk.SpooledOutput;
import dev.aerie.redis.protocol.RequestParser;
import dev.aerie.redis.store.key.HashSlots;
import dev.aerie.redis.store.rdb.RdbOutput;
import java.io.IOException;
import java.lang.annotation.Target;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The output of a source's main channel: the writes to the slots whose snapshot has begun.
 * Propagation records no slot, so that it costs nothing otherwise; each command is parsed here.
 */
final class SlotWriteStream implements PropagationSink, OutputSource, KeyFinder.Found {
    private static final long MEMORY_BYTES = 4 << 20;

    private final Propagation propagation;
    private final CommandReplayer commands;
    private final Connection connection;
    private final SpooledOutput output;
    private final RequestParser parser = SyncSlotsMessages.createParser();
    private final BitSet includedSlots = new BitSet();
    private final BytesBuilder batch = new BytesBuilder();

    /** Long commands, which arrive in parts. */
    private BytesBuilder parts = new BytesBuilder();

    private @Nullable Invocation visitedCall;
    private @Nullable String error;
    private boolean hasIncludedKey;
    private boolean hasExcludedKey;
    private boolean isAttached;
    private long offset;

    SlotWriteStream(
            Propagation propagation,
            CommandReplayer commands,
            SpoolFactory spools,
            Connection connection) {
        this.propagation = propagation;
        this.commands = commands;
        this.connection = connection;
        output = new SpooledOutput(spools, MEMORY_BYTES);
        connection.setOutputSource(this);
    }

    /** Adds the writes to {@code slots} from now on. No command may be running. */
    void includeSlots(BitSet slots) {
        propagation.endUnit();
        includedSlots.or(slots);
        if (!isAttached) {
            isAttached = true;
            propagation.attach(Target.MIGRATION, this);
        }
    }

    /** Ends the stream, and tells the target that the slots are fenced in {@code fenceEpoch}. */
    void finish(long fenceEpoch) {
        detach();
        for (CommandBuffer command :
                List.of(
                        SyncSlotsMessages.encode(
                                "CONF", "CAPA", SyncSlotsMessages.FENCE_CAPABILITY + fenceEpoch),
                        SyncSlotsMessages.encode("STREAM-EOF"))) {
            addCommand(command.array(), 0, command.size());
        }
        flushBatch();
    }

    /** Throws if the stream lacks a write. */
    void checkComplete() throws IOException {
        IOException failure = output.failure();
        if (error != null || failure != null) {
            throw new IOException(
                    "Main channel - " + (failure != null ? Disk.describeFailure(failure) : error));
        }
    }

    void close() {
        detach();
        output.close();
        commands.close();
    }

    private void detach() {
        if (isAttached) {
            isAttached = false;
            propagation.detach(Target.MIGRATION);
        }
    }

    @Override
    public void append(byte[] resp, int from, int to) {
        filterParts();
        filterCommands(resp, from, to);
    }

    @Override
    public void appendPart(byte[] resp, int from, int to) {
        parts.append(Bytes.of(resp).slice(from, to));
    }

    @Override
    public void endUnit(boolean byCommand) {
        filterParts();
    }

    private void filterParts() {
        if (parts.length() > 0) {
            filterCommands(parts.array(), 0, parts.length());
            parts = new BytesBuilder();
        }
    }

    /**
     * MULTI and EXEC have no key and are dropped, since nothing reads the slots on the target yet.
     */
    private void filterCommands(byte[] resp, int from, int to) {
        for (int start = from, end; start < to && error == null; start = end) {
            end = parser.parse(resp, start, to, commands.arguments());
            if (end < 0) {
                error = "A propagated command is incomplete";
                return;
            }
            Invocation call = commands.bind();
            hasIncludedKey = hasExcludedKey = false;
            if (call.entryIfKnown() != null) {
                visitedCall = call;
                call.command().keyFinder().findKeys(call, this);
            }
            if (hasIncludedKey && hasExcludedKey) {
                error =
                        "The command '"
                                + call.entry().name()
                                + "' has keys in moving slots and in others";
            } else if (hasIncludedKey) {
                addCommand(resp, start, end);
            }
        }
    }

    @Override
    public void key(int index, Set<KeyFlag> flags) {
        boolean isIncluded =
                includedSlots.get(HashSlots.of(Objects.requireNonNull(visitedCall).arg(index)));
        hasIncludedKey |= isIncluded;
        hasExcludedKey |= !isIncluded;
    }

    private void addCommand(byte[] resp, int from, int to) {
        offset += to - from;
        if (batch.length() + to - from <= RdbOutput.CHUNK_BYTES) {
            int position = batch.extend(to - from);
            System.arraycopy(resp, from, batch.array(), position, to - from);
        } else {
            flushBatch();
            output.append(resp, from, to - from);
            connection.markPending();
        }
    }

    private void flushBatch() {
        if (batch.length() > 0) {
            output.append(batch.array(), 0, batch.length());
            batch.clear();
            connection.markPending();
        }
    }

    @Override
    public boolean commit() {
        flushBatch();
        return true;
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public boolean recoverFromGap() {
        error = "Out of memory for the write stream";
        return true;
    }

    @Override
    public long sendTo(SendBuffer.Drain drain, long maxBytes) {
        return output.sendTo(drain, Math.min(maxBytes, MEMORY_BYTES));
    }

    @Override
    public long getReadyBytes() {
        return output.size();
    }

    @Override
    public long getHeldBytes() {
        return Math.min(output.size(), MEMORY_BYTES);
    }

    @Override
    public long getLimitedBytes() {
        return output.size();
    }
}
