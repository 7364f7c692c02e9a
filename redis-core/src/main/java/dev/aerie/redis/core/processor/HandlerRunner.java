package dev.aerie.redis.core.processor;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.core.client.BudgetExceededError;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.ScriptContext;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.protocol.RespWriter;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;

/** Runs a command's handler, and turns whatever it throws into one error reply. */
public final class HandlerRunner {
    private final Store store;
    private final CallContext context;
    private final MemoryCheck memory;
    private final ClientRegistry clients;
    private final Log log;

    public HandlerRunner(
            Store store, CallContext context, MemoryCheck memory, ClientRegistry clients, Log log) {
        this.store = store;
        this.context = context;
        this.memory = memory;
        this.clients = clients;
        this.log = log;
    }

    void runHandler(Invocation call, Client client, CommandEntry entry, Database database) {
        RespWriter reply = client.reply();
        long outputBefore = client.output().size();
        int handlesBefore = store.getOpenHandleCount();
        try {
            entry.handler().handle(call, database, reply);
        } catch (RuntimeException | VirtualMachineError | LinkageError | AssertionError failure) {
            call.markFailed();
            reply.rollBack(outputBefore);
            store.closeHandles(handlesBefore);
            if (failure instanceof BudgetExceededError denial && tryPrepareRetry(call, denial)) {
                runHandler(call, client, entry, database);
                return;
            }
            entry.getStats().countFailed();
            String error = toErrorReply(failure, entry);
            if (!client.is(Mode.CLOSED)) {
                reply.error(error);
            }
        } finally {
            store.closeHandles(handlesBefore);
        }
    }

    /**
     * Evicts keys for an aborted call, unless it is nested or may have had effects beside writes.
     */
    private boolean tryPrepareRetry(Invocation call, BudgetExceededError denial) {
        Command command = call.command();
        if (call.isNested()
                || command.categories().contains(Category.SCRIPTING)
                || !command.docs().module().isEmpty()) {
            return false;
        }
        context.setCurrent(null);
        try {
            if (!memory.tryFreeForRetry(call, denial)) {
                return false;
            }
        } finally {
            context.setCurrent(call);
        }
        call.begin(false);
        return true;
    }

    void runHandlerForScript(
            ScriptContext script, Invocation call, CommandEntry entry, Database database) {
        int handlesBefore = store.getOpenHandleCount();
        try {
            entry.handler().handle(call, database, script.reply());
        } catch (RuntimeException | VirtualMachineError | LinkageError | AssertionError failure) {
            call.markFailed();
            entry.getStats().countFailed();
            script.fail(toErrorReply(failure, entry));
        } finally {
            store.closeHandles(handlesBefore);
        }
    }

    private String toErrorReply(Throwable failure, CommandEntry entry) {
        if (failure instanceof CommandException rejection) {
            return rejection.reply();
        }
        if (failure instanceof BudgetExceededError) {
            clients.releaseUnusedBuffers(); // the chunks of the rolled-back reply
            return RejectionErrors.OVER_BUDGET;
        }
        log.warning("The command '" + entry.name() + "' failed", failure);
        return failure instanceof OutOfMemoryError
                ? "OOM the server ran out of memory during '" + entry.name() + "'"
                : "ERR internal error in '" + entry.name() + "'. Check the server's log.";
    }
}
