package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Caller;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.runtime.ReplayState;
import java.util.Objects;

/** Describes clients to modules. */
final class Callers {
    private final CallContext context;
    private final ReplayState replay;

    Callers(CallContext context, ReplayState replay) {
        this.context = context;
        this.replay = replay;
    }

    /** Returns the caller of {@code call}, which is running or about to. */
    Caller getCaller(Invocation call) {
        Client client =
                call.client().connection() != null
                        ? call.client()
                        : Objects.requireNonNullElse(context.runningClient(), call.client());
        AclUser user = client.is(Client.Mode.UNAUTHENTICATED) ? null : client.user();
        Caller.Origin origin =
                client.connection() != null ? Caller.Origin.CONNECTION : Caller.Origin.IN_PROCESS;
        return new Caller(
                client.id(),
                user == null ? null : Bytes.ofLatin1(user.name()).toString(),
                client.name(),
                client.address(),
                replay.isActive() ? Caller.Origin.REPLAY : origin);
    }
}
