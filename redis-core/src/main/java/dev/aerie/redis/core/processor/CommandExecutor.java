package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.ScriptContext;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;

/** Executes an admitted call, accounts for it and propagates it, as Redis's {@code call} does. */
public final class CommandExecutor {
    private final HandlerRunner handlers;
    private final CallAccounting accounting;
    private final Propagation propagation;
    private final FilterChain filters;
    private final CallContext context;
    private final Store store;

    public CommandExecutor(
            HandlerRunner handlers,
            CallAccounting accounting,
            Propagation propagation,
            FilterChain filters,
            CallContext context,
            Store store) {
        this.handlers = handlers;
        this.accounting = accounting;
        this.propagation = propagation;
        this.filters = filters;
        this.context = context;
        this.store = store;
    }

    void beginBatch() {
        accounting.beginBatch();
        filters.skipIfIdle();
    }

    void endBatch() {
        accounting.endBatch();
        filters.stopSkipping();
    }

    /** Executes a top-level call of {@code client}, whose writes form one atomic unit. */
    void execute(Invocation call, Client client) {
        context.setRunningClient(client);
        store.setTouchEnabled(
                !client.is(Mode.NO_TOUCH) || call.entry().has(InternalFlag.ALWAYS_TOUCHES));
        try {
            executeCall(call, client, false);
        } finally {
            context.setRunningClient(null);
        }
        propagation.endUnit(client);
    }

    /** Executes {@code call}, which the caller has checked, as part of the running one. */
    public void executeNested(Invocation call) {
        Client running = context.runningClient();
        if (running != null && running.is(Mode.NO_TOUCH)) {
            store.setTouchEnabled(call.entry().has(InternalFlag.ALWAYS_TOUCHES));
        }
        executeCall(call, call.client(), true);
    }

    private void executeCall(Invocation call, Client client, boolean nested) {
        CommandEntry entry = call.entry();
        Database database = client.database();
        Invocation outer = context.current();
        context.setCurrent(call);
        call.begin(nested);
        if (!entry.isSelfContained()) {
            filters.stopSkipping();
        }
        long outputBefore = client.output().size();
        long started = accounting.beginCall(call, entry);
        try {
            ScriptContext script = call.script();
            if (script == null) {
                handlers.runHandler(call, client, entry, database);
            } else {
                handlers.runHandlerForScript(script, call, entry, database);
            }
        } finally {
            context.setCurrent(outer);
        }
        Client running = context.runningClient();
        accounting.endCall(
                call,
                entry,
                nested && running != null ? running : client,
                database,
                started,
                Math.max(client.output().size() - outputBefore, 0));
        if (propagation.isActive() || call.hasEffects()) {
            call.propagateRun(database.index());
        }
    }
}
