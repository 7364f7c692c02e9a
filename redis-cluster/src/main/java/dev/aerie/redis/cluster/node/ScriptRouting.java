package dev.aerie.redis.cluster.node;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.processor.CallCheck;
import org.jspecify.annotations.Nullable;

/** Checks the commands of one run of a script, which cannot be redirected once it has begun. */
final class ScriptRouting implements CallCheck {
    private final SlotRouter router;
    private final Client caller;
    private final boolean mayCrossSlots;
    private int slot;

    ScriptRouting(SlotRouter router, Invocation script, boolean mayCrossSlots) {
        this.router = router;
        this.mayCrossSlots = mayCrossSlots;
        caller = script.client();
        slot = mayCrossSlots ? RequestSlotInfo.NO_SLOT : router.findSlot(script);
    }

    @Override
    public @Nullable String findError(Invocation call) {
        String error = router.route(call, caller);
        if (error != null) {
            return "ERR " + toScriptError(error, call);
        }
        int used = mayCrossSlots ? RequestSlotInfo.NO_SLOT : router.findSlot(call);
        if (slot == RequestSlotInfo.NO_SLOT) {
            slot = used;
        }
        return used == slot || used == RequestSlotInfo.NO_SLOT
                ? null
                : "ERR Script attempted to access keys that do not hash to the same slot";
    }

    private static String toScriptError(String error, Invocation call) {
        return switch (error) {
            case SlotRouter.DOWN ->
                    "Script attempted to execute a command while the cluster is down";
            case SlotRouter.DOWN_FOR_WRITES ->
                    "Script attempted to execute a write command while the cluster is down and readonly";
            case SlotRouter.UNSERVED -> "Script attempted to access a slot not served";
            case SlotRouter.CROSS_SLOT ->
                    "Command '"
                            + call.entry().name()
                            + "' in script attempted to access keys that don't hash to the same slot";
            case SlotRouter.TRY_AGAIN ->
                    "Unable to execute multiple keys command '"
                            + call.entry().name()
                            + "' in script because undeclared keys were accessed during rehashing of the slot";
            default -> "Script attempted to access a non local key in a cluster node";
        };
    }
}
