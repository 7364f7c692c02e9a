package dev.aerie.redis.replication.replica;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.processor.ReplayBatch;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.store.Store;
import java.io.IOException;

/** Executes the primary's commands as a replay, in batches, and reports those that fail. */
final class PrimaryCommandRunner {
    private final CommandProcessor processor;
    private final ReplayState replay;
    private final Propagation propagation;
    private final ApplyErrorHandler errorHandler;
    private final InvocationFactory invocations;
    private final Store store;
    private final CommandClock commandClock;

    PrimaryCommandRunner(
            CommandProcessor processor,
            ReplayState replay,
            Propagation propagation,
            ApplyErrorHandler errorHandler,
            InvocationFactory invocations,
            Store store,
            CommandClock commandClock) {
        this.processor = processor;
        this.replay = replay;
        this.propagation = propagation;
        this.errorHandler = errorHandler;
        this.invocations = invocations;
        this.store = store;
        this.commandClock = commandClock;
    }

    ReplayBatch createBatch() {
        return new ReplayBatch(store, invocations);
    }

    void beginReplay() {
        replay.begin(ReplayState.Source.PRIMARY);
        store.setTouchEnabled(true);
        commandClock.refresh();
    }

    void endReplay() {
        replay.end();
    }

    void beginBatch() {
        processor.beginBatch();
    }

    void endBatch() {
        processor.endBatch();
    }

    /** Ends the atomic unit in which this server's own logs get the writes. */
    void endUnit() {
        propagation.endUnit();
    }

    /** Runs {@code call} of the command {@code entry}. Throws if the stream must not continue. */
    void runCommand(Invocation call, CommandEntry entry) throws IOException {
        long failedBefore = entry.getStats().getFailedCalls();
        call.client().setLastCommand(entry);
        processor.runNested(call);
        String error =
                CommandReplayer.discardReply(
                        call.client(), entry.getStats().getFailedCalls() > failedBefore);
        if (error != null) {
            errorHandler.handleError(call, error);
        }
    }

    /** Reports {@code call}, whose command is unknown or has the wrong number of arguments. */
    void rejectCommand(Invocation call) throws IOException {
        CommandEntry entry = call.entryIfKnown();
        errorHandler.handleError(
                call,
                entry == null ? "ERR unknown command" : Errors.wrongArity(entry.command()).reply());
    }
}
