package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.propagation.WriteCounter;
import java.lang.reflect.UndeclaredThrowableException;

/** Runs a module's handler behind guards, so that a bug in it results in only an error reply. */
final class GuardedHandler implements Handler {
    private final ModuleHost host;
    private final Handler handler;
    private final WriteCounter writeCounter;
    private final BlockedClients blockedClients;
    private final EffectPropagator effects;

    GuardedHandler(ModuleHost host, Handler handler, ModuleHost.Services services) {
        this.host = host;
        this.handler = handler;
        writeCounter = services.writeCounter();
        blockedClients = services.blockedClients();
        effects = services.effects();
    }

    @Override
    public void handle(Call call, Db db, Reply reply) {
        var invocation = (Invocation) call;
        if (host.isClosed()) { // it was queued in a transaction, or postponed
            throw Errors.of("the module of '" + call.command().name() + "' has been unloaded");
        }
        Handler continuation =
                call.isRetry() ? blockedClients.takeContinuation(invocation.client()) : null;
        int handleCount = effects.getOpenHandleCount();
        BlockingRequest blockingRequest;
        try {
            blockingRequest =
                    new GuardedCall(
                                    host.createScope(),
                                    invocation,
                                    db,
                                    reply,
                                    effects,
                                    writeCounter.get())
                            .run(continuation == null ? handler : continuation);
        } catch (RuntimeException | VirtualMachineError failure) {
            throw failure;
        } catch (Throwable other) { // other languages throw checked exceptions undeclared
            throw new UndeclaredThrowableException(other);
        } finally {
            effects.finishCall(invocation, handleCount);
        }
        if (blockingRequest != null) {
            blockingRequest.begin();
        }
    }
}
