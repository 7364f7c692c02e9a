package dev.aerie.redis.core.processor;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.runtime.ReplayState;
import org.jspecify.annotations.Nullable;

/** The checks that a call must pass before it runs, in Redis's order. */
public final class CommandAdmission {
    private final CommandTable commands;
    private final AccessCheck access;
    private final MemoryCheck memory;
    private final FilterChain filters;
    private final ReplayState replay;
    private @Nullable CommandRouter router;
    private @Nullable CallCheck interceptor;

    public CommandAdmission(
            CommandTable commands,
            AccessCheck access,
            MemoryCheck memory,
            FilterChain filters,
            ReplayState replay) {
        this.commands = commands;
        this.access = access;
        this.memory = memory;
        this.filters = filters;
        this.replay = replay;
    }

    /** Sets the check that precedes the filters, and that a blocked call must pass again. */
    public void setRouter(@Nullable CommandRouter router) {
        this.router = router;
    }

    /**
     * Sets or removes what may rewrite or reject a request or a script's call before all checks.
     */
    public void setInterceptor(@Nullable CallCheck interceptor) {
        this.interceptor = interceptor;
    }

    /**
     * Returns the interceptor's error for {@code call}, if any. It may have changed the command.
     */
    public @Nullable String intercept(Invocation call) {
        return interceptor == null ? null : interceptor.findError(call);
    }

    /** Checks a request of {@code client}, whose command is {@code entry} or unknown. */
    FilterResult checkRequest(Invocation call, Client client, @Nullable CommandEntry entry) {
        if (interceptor != null) {
            String rejection = interceptor.findError(call);
            if (rejection != null) {
                return new FilterResult.Rejected(rejection);
            }
            entry = call.entryIfKnown();
        }
        String error =
                entry == null
                        ? RejectionErrors.formatUnknownCommand(call, commands)
                        : findError(call, client, entry);
        return error == null ? filters.check(call) : new FilterResult.Rejected(error);
    }

    private @Nullable String findError(Invocation call, Client client, CommandEntry entry) {
        if (!entry.acceptsArgumentCount(call.count())) {
            return RejectionErrors.formatWrongArity(entry);
        }
        if (client.is(Mode.UNAUTHENTICATED) && !entry.has(Flag.NO_AUTH)) {
            return RejectionErrors.NO_AUTH;
        }
        if (client.is(Mode.MULTI) && entry.has(Flag.NO_MULTI)) {
            return RejectionErrors.NOT_IN_MULTI;
        }
        String error = findAccessOrRoutingError(call, client);
        if (error != null) {
            return error;
        }
        if (memory.isLimited() && (error = memory.findMemoryError(call)) != null) {
            return error;
        }
        if (client.is(Mode.SUBSCRIBER)
                && !client.isResp3()
                && !entry.has(InternalFlag.ALLOW_SUBSCRIBER)) {
            return RejectionErrors.formatSubscribedContext(entry);
        }
        if (client.is(Mode.MONITOR)
                && (entry.has(Flag.READONLY)
                        || entry.has(Flag.WRITE)
                        || entry.has(Flag.MAY_REPLICATE))) {
            return RejectionErrors.MONITOR_KEYSPACE;
        }
        return null;
    }

    @Nullable String findAccessOrRoutingError(Invocation call, Client client) {
        String error = findAccessError(call, client);
        return error != null || router == null ? error : router.findError(call);
    }

    /** Returns the error with which the ACL rejects the call of {@code client}, if any. */
    public @Nullable String findAccessError(Invocation call, Client client) {
        return client.is(Mode.RESTRICTED) ? access.findAccessError(call) : null;
    }

    /** Checks a call of a transaction, a module or a replay: only access and memory. */
    @Nullable String findNestedError(Invocation call) {
        String error = findAccessError(call, call.client());
        return error != null ? error : memory.findNestedMemoryError(call, false);
    }

    /** Returns the routing check for one run of {@code script}, or null outside a cluster. */
    public @Nullable CallCheck createScriptRoutingCheck(Invocation script, boolean mayCrossSlots) {
        return router == null ? null : router.createScriptCheck(script, mayCrossSlots);
    }

    /**
     * Checks a script's call against memory and the filters. The calls of a script from a log file
     * skip the filters, as that script has.
     */
    public @Nullable String findScriptedError(Invocation call, boolean appliesMaxMemory) {
        String error = memory.findNestedMemoryError(call, appliesMaxMemory);
        if (error != null || replay.isReplaying(ReplayState.Source.LOG_FILE)) {
            return error;
        }
        return filters.check(call) instanceof FilterResult.Rejected rejected
                ? rejected.error()
                : null;
    }
}
