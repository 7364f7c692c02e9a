package dev.aerie.redis.core.access;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.acl.RuleSyntax;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.Invocation;

/**
 * The reason for which the ACL denies a call.
 *
 * @param argumentIndex the index of the key or channel, or else 0
 */
record AclDenial(Reason reason, int argumentIndex) {
    /** In the order in which they are checked. */
    enum Reason {
        AUTH,
        COMMAND,
        KEY,
        CHANNEL,
        TLS_CERT
    }

    /** The command's name, the key or the channel. */
    Bytes getObject(Invocation call) {
        return reason == Reason.COMMAND ? Bytes.of(call.entry().name()) : call.arg(argumentIndex);
    }

    /** The sentence that names the denied command, key or channel. */
    String formatExplanation(AclUser user, Invocation call) {
        return "User %s has no permissions to %s the '%s' %s"
                .formatted(
                        user.name(),
                        reason == Reason.COMMAND ? "run" : "access",
                        getObject(call).toLatin1(),
                        RuleSyntax.formatName(reason));
    }

    /** The error for the client. */
    String formatError(AclUser user, Invocation call, DenialContext context) {
        String summary =
                reason == Reason.COMMAND
                        ? formatExplanation(user, call)
                        : "No permissions to access a " + RuleSyntax.formatName(reason);
        if (context == DenialContext.LUA) {
            return "ERR ACL failure in script: " + summary;
        }
        if (context != DenialContext.MULTI || call.client().is(Mode.MULTI)) {
            return "NOPERM " + summary;
        }
        return "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. This command is no longer allowed for the following reason: no permission to "
                + switch (reason) {
                    case AUTH, TLS_CERT, COMMAND -> "execute the command or subcommand";
                    case KEY -> "touch the specified keys";
                    case CHANNEL -> "access one of the channels used as arguments";
                };
    }
}
