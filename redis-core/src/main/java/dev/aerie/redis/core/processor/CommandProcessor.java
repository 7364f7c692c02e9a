package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.log.Log;

/**
 * Takes a call through its checks, and then rejects, defers, queues or executes it, as Redis's
 * {@code processCommand} does. A feature that is off costs one predictable branch here.
 */
public final class CommandProcessor {
    private final CommandAdmission admission;
    private final CommandExecutor executor;
    private final TransactionQueue transactions;
    private final ClientPause pause;
    private final ReplyModes replyModes;
    private final CallContext context;
    private final Log log;

    @SuppressWarnings("NullAway.Init") // set during wiring
    private BlockedCallRunner blockedCalls;

    public CommandProcessor(
            CommandAdmission admission,
            CommandExecutor executor,
            TransactionQueue transactions,
            ClientPause pause,
            ReplyModes replyModes,
            CallContext context,
            Log log) {
        this.admission = admission;
        this.executor = executor;
        this.transactions = transactions;
        this.pause = pause;
        this.replyModes = replyModes;
        this.context = context;
        this.log = log;
    }

    /** Sets what runs after each command. It calls {@link #retry}, so it is created later. */
    public void setBlockedCallRunner(BlockedCallRunner runner) {
        blockedCalls = runner;
    }

    /** Starts a run of commands with nothing else between them. */
    public void beginBatch() {
        executor.beginBatch();
    }

    public void endBatch() {
        executor.endBatch();
    }

    /** Takes a client's next request. Returns false if it is deferred, and must be passed again. */
    public boolean process(Invocation call) {
        Client client = call.client();
        CommandEntry entry = call.entryIfKnown();
        client.setLastCommand(entry);
        long outputBefore = client.output().size();
        boolean muted = client.is(Mode.MUTED);
        FilterResult result = admission.checkRequest(call, client, entry);
        if (result != FilterResult.ACCEPTED) {
            if (!(result instanceof FilterResult.Rejected rejected)) {
                return false;
            }
            reject(call, rejected.error());
        } else if (pause.isActive() && pause.tryPostpone(call)) {
            return false;
        } else if (!client.is(Mode.MULTI) || !transactions.queue(call)) {
            executor.execute(call, client);
        }
        if (muted) {
            replyModes.afterCommand(call, outputBefore);
        }
        if (client.is(Mode.ASKING) && !client.is(Mode.MULTI)) {
            client.set(Mode.ASKING, entry != null && entry.has(InternalFlag.ENABLES_ASKING));
        }
        client.releasePushes();
        if (context.current() == null) {
            blockedCalls.serveReadyKeys();
        }
        return true;
    }

    /** Runs a blocked call again. Its permissions or its slot may have changed while it waited. */
    public void retry(Invocation call) {
        Client client = call.client();
        long outputBefore = client.output().size();
        String error = admission.findAccessOrRoutingError(call, client);
        call.begin(false);
        if (error != null) {
            reject(call, error);
        } else {
            executor.execute(call, client);
        }
        if (client.is(Mode.MUTED)) {
            replyModes.afterCommand(call, outputBefore);
        }
        client.releasePushes();
    }

    /** Runs a call as part of the running one, as EXEC does. Only access and memory are checked. */
    public void runNested(Invocation call) {
        String error = admission.findNestedError(call);
        if (error != null) {
            call.entry().getStats().countRejected();
            call.client().reply().error(error);
        } else {
            executor.executeNested(call);
        }
    }

    private void reject(Invocation call, String error) {
        CommandEntry entry = call.entryIfKnown();
        if (entry != null) {
            entry.getStats().countRejected();
        } else if (call.arg(0).is("POST") || call.arg(0).is("HOST:")) {
            // A web page can make a browser send commands in the body of a request.
            log.warnOnceAMinute(
                    "HTTP",
                    "Possible SECURITY ATTACK detected: an HTTP request from "
                            + call.client().address()
                            + ". Connection aborted.");
            call.client().close();
            return;
        }
        call.client().reply().error(transactions.onRejection(call, error));
    }

    /** Rejects a request that could not be read into {@code call}. */
    void rejectUnread(Invocation call, String error) {
        long outputBefore = call.client().output().size();
        call.client().reply().error(transactions.onRejection(call, error));
        replyModes.afterCommand(call, outputBefore);
    }
}
