package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.processor.ReplayBatch;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.protocol.RequestParser;
import dev.aerie.redis.replication.replica.PrimaryInputBuffer;
import java.io.IOException;
import java.util.function.Predicate;

/**
 * Executes the commands of an import's channels as a replay, and propagates them as this node's
 * writes.
 */
final class ImportApplier {
    /**
     * The prefetcher takes about this many members at once, so a batch ends with that many
     * arguments.
     */
    private static final int BATCH_ARGUMENTS = 64;

    private final CommandProcessor processor;
    private final ReplayState replay;
    private final Propagation propagation;
    private final CommandClock commandClock;
    private final Client client;
    private final ReplayBatch batch;
    private final int[] endOffsets = new int[ReplayBatch.SIZE];
    private final RequestParser parser = SyncSlotsMessages.createParser();

    ImportApplier(
            CommandProcessor processor,
            ReplayState replay,
            Propagation propagation,
            CommandClock commandClock,
            Client client,
            ReplayBatch batch) {
        this.processor = processor;
        this.replay = replay;
        this.propagation = propagation;
        this.commandClock = commandClock;
        this.client = client;
        this.batch = batch;
    }

    /**
     * Executes about {@code maxBytes} of {@code input}, and returns whether it may hold more
     * commands.
     *
     * @param controlHandler takes each CLUSTER SYNCSLOTS, and returns false if that ends the
     *     channel
     */
    boolean applySlice(PrimaryInputBuffer input, int maxBytes, Predicate<Invocation> controlHandler)
            throws IOException {
        replay.begin(ReplayState.Source.PRIMARY);
        commandClock.refresh();
        try {
            int limit = input.start() + Math.min(maxBytes, input.size());
            boolean hasMore;
            do {
                hasMore = applyBatch(input, limit, controlHandler);
            } while (hasMore && input.start() < limit);
            return hasMore && input.size() > 0;
        } finally {
            replay.end();
        }
    }

    private boolean applyBatch(
            PrimaryInputBuffer input, int limit, Predicate<Invocation> controlHandler)
            throws IOException {
        int count = 0;
        int end = input.start();
        int argumentCount = 0;
        while (count < ReplayBatch.SIZE
                && argumentCount < BATCH_ARGUMENTS
                && end < limit
                && (end = parser.parse(input.array(), end, input.end(), batch.getCall(count)))
                        >= 0) {
            argumentCount += batch.getCall(count).count();
            endOffsets[count++] = end;
        }
        if (end == RequestParser.MALFORMED) {
            throw new IOException("The source sent invalid RESP: " + parser.getError());
        }
        batch.bind(count, client);
        processor.beginBatch();
        try {
            for (int i = 0; i < count; i++) {
                input.consumeTo(endOffsets[i]);
                if (!apply(batch.prepareCall(i), controlHandler)) {
                    parser.reset();
                    return false;
                }
            }
        } finally {
            processor.endBatch();
        }
        return end >= 0;
    }

    private boolean apply(Invocation call, Predicate<Invocation> controlHandler)
            throws IOException {
        CommandEntry entry = call.entryIfKnown();
        if (call.count() == 0) {
            return true;
        }
        if (entry == null || !entry.acceptsArgumentCount(call.count())) {
            throw createFailure(call, "ERR unknown command, or wrong number of arguments");
        }
        if (entry.has(InternalFlag.SLOT_SYNC_CONTROL)) {
            return controlHandler.test(call);
        }
        long failedBefore = entry.getStats().getFailedCalls();
        long rejectedBefore = entry.getStats().getRejectedCalls();
        processor.runNested(call);
        propagation.endUnit();
        String error =
                CommandReplayer.discardReply(
                        client,
                        entry.getStats().getFailedCalls() > failedBefore
                                || entry.getStats().getRejectedCalls() > rejectedBefore);
        if (error != null) {
            throw createFailure(call, error);
        }
        return true;
    }

    private static IOException createFailure(Invocation call, String error) {
        Bytes name = call.arg(0);
        return new IOException(
                "Slot migration import failed, the command '"
                        + NodeNames.sanitizeNodeName(name.toLatin1())
                        + "' from the source was rejected: "
                        + error);
    }

    void close() {
        client.close();
    }
}
