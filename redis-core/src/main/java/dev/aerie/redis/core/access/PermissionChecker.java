package dev.aerie.redis.core.access;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFinder;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.core.acl.AclPatterns;
import dev.aerie.redis.core.acl.AclPermissions;
import dev.aerie.redis.core.acl.AclSelector;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks calls against a user's selectors. It allocates nothing for a call that is allowed. */
final class PermissionChecker implements KeyFinder.Found {
    /** What is being checked. */
    private @Nullable Invocation call;

    private AclPatterns keys = AclPatterns.ofKeys();

    /** How far the last selector got. */
    private AclDenial.Reason reason = AclDenial.Reason.COMMAND;

    private int argumentIndex;

    /** Null if some selector allows the call; otherwise the denial of the one that got furthest. */
    @Nullable AclDenial check(AclPermissions permissions, Invocation checkedCall) {
        List<AclSelector> selectors = permissions.getSelectors();
        AclDenial.Reason furthestReason = AclDenial.Reason.COMMAND;
        int furthestIndex = 0;
        for (int i = 0; i < selectors.size(); i++) {
            if (allows(selectors.get(i), checkedCall)) {
                return null;
            }
            int order = reason.compareTo(furthestReason);
            if (order > 0 || (order == 0 && argumentIndex > furthestIndex)) {
                furthestReason = reason;
                furthestIndex = argumentIndex;
            }
        }
        return new AclDenial(furthestReason, furthestIndex);
    }

    boolean allows(AclSelector selector, Invocation checkedCall) {
        CommandEntry entry = checkedCall.entry();
        argumentIndex = 0;
        if (!selector.commands().allows(entry, checkedCall)) {
            reason = AclDenial.Reason.COMMAND;
            return false;
        }
        if (!selector.keys().matchesAll()) {
            call = checkedCall;
            keys = selector.keys();
            // Arguments in which no keys can be found are rejected by the command itself.
            entry.command().keyFinder().findKeys(checkedCall, this);
            call = null;
        }
        if (argumentIndex == 0 && entry.has(Flag.PUBSUB)) {
            checkChannels(selector, checkedCall);
        }
        return argumentIndex == 0;
    }

    @Override
    public void key(int index, Set<KeyFlag> flags) {
        if (argumentIndex != 0 || flags.contains(KeyFlag.NOT_KEY)) {
            return;
        }
        boolean writes =
                flags.contains(KeyFlag.UPDATE)
                        || flags.contains(KeyFlag.INSERT)
                        || flags.contains(KeyFlag.DELETE);
        int requiredAccess =
                (flags.contains(KeyFlag.ACCESS) ? AclPatterns.READ : 0)
                        | (writes ? AclPatterns.WRITE : 0);
        if (!keys.allows(Objects.requireNonNull(call).arg(index), requiredAccess)) {
            reason = AclDenial.Reason.KEY;
            argumentIndex = index;
        }
    }

    private void checkChannels(AclSelector selector, Invocation checkedCall) {
        CommandEntry entry = checkedCall.entry();
        boolean isPattern = entry.has(InternalFlag.SUBSCRIBES_TO_PATTERNS);
        int last =
                isPattern || entry.has(InternalFlag.SUBSCRIBES_TO_CHANNELS)
                        ? checkedCall.count() - 1
                        : entry.has(InternalFlag.PUBLISHES) ? 1 : 0;
        for (int i = 1; i <= last; i++) {
            if (!selector.allowsChannel(checkedCall.arg(i), isPattern)) {
                reason = AclDenial.Reason.CHANNEL;
                argumentIndex = i;
                return;
            }
        }
    }
}
