package dev.aerie.redis.scripting;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.processor.CallCheck;
import dev.aerie.redis.core.processor.CommandAdmission;
import org.jspecify.annotations.Nullable;

/** Decides whether the running script may make a call. */
final class ScriptCallCheck {
    private final CommandAdmission admission;
    private final AccessControl access;
    private @Nullable CallCheck routing;
    private boolean allowsAnyCommand;
    private boolean readOnly;
    private boolean hasFlags;

    ScriptCallCheck(CommandAdmission admission, AccessControl access, DebugSubcommands debug) {
        this.admission = admission;
        this.access = access;
        debug.add(
                "SET-DISABLE-DENY-SCRIPTS (0|1)",
                3,
                "Allows scripts to call commands with the noscript flag.",
                (request, _, answer) -> {
                    allowsAnyCommand = request.asLong(2) != 0;
                    answer.ok();
                });
    }

    /**
     * Starts a run of {@code script} for {@code request}, and gives {@code client} the caller's
     * user.
     */
    void beginScript(Invocation request, Script script, boolean readOnlyCommand, Client client) {
        access.inheritPermissions(client, request.client());
        readOnly = readOnlyCommand || script.declares(ScriptFlag.NO_WRITES);
        hasFlags = script.flags() != null;
        routing =
                admission.createScriptRoutingCheck(
                        request, !hasFlags || script.declares(ScriptFlag.ALLOW_CROSS_SLOT_KEYS));
    }

    /**
     * Returns the error for {@code call}, if any. {@code hasWritten} refers to the script so far.
     */
    @Nullable String findError(Invocation call, boolean hasWritten) {
        String rejection = admission.intercept(call);
        if (rejection != null) {
            return rejection;
        }
        CommandEntry entry = call.entryIfKnown();
        if (entry == null) {
            return "ERR Unknown Redis command called from script";
        }
        if (!entry.acceptsArgumentCount(call.count())) {
            return "ERR Wrong number of args calling Redis command from script";
        }
        if (entry.has(Flag.NOSCRIPT)
                && !(allowsAnyCommand
                        && !entry.command().categories().contains(Category.SCRIPTING))) {
            return "ERR This Redis command is not allowed from script";
        }
        String error = admission.findAccessError(call, call.client());
        if (error != null) {
            return error;
        }
        if (readOnly && (entry.has(Flag.WRITE) || entry.has(Flag.MAY_REPLICATE))) {
            return "ERR Write commands are not allowed from read-only scripts.";
        }
        if (routing != null && (error = routing.findError(call)) != null) {
            return error;
        }
        // A script with flags was checked as a whole, and one that has written must be able to
        // finish.
        return admission.findScriptedError(call, !hasFlags && !hasWritten);
    }

    /** Whether the ACL permits {@code call}. Nothing is logged. */
    boolean isPermitted(Invocation call) {
        return !call.client().is(Client.Mode.RESTRICTED) || access.isPermitted(call);
    }
}
