package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Invocation;

/** Runs a bundled module's handler directly, and continues it after {@link ModuleHost#await}. */
final class BundledHandler implements Handler {
    private final ModuleHost host;
    private final Handler handler;
    private final BlockedClients blockedClients;
    private final EffectPropagator effects;

    BundledHandler(ModuleHost host, Handler handler, ModuleHost.Services services) {
        this.host = host;
        this.handler = handler;
        blockedClients = services.blockedClients();
        effects = services.effects();
    }

    @Override
    public void handle(Call call, Db db, Reply reply) {
        var invocation = (Invocation) call;
        Handler continuation =
                call.isRetry() ? blockedClients.takeContinuation(invocation.client()) : null;
        int handleCount = effects.getOpenHandleCount();
        try {
            for (Handler next = continuation == null ? handler : continuation; next != null; ) {
                try {
                    next.handle(call, db, reply);
                } finally {
                    next = host.takeImmediateContinuation();
                }
            }
        } finally {
            effects.finishCall(invocation, handleCount);
        }
    }
}
