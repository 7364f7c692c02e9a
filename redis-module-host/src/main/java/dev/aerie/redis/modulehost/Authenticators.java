package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Authenticator;
import dev.aerie.redis.api.host.Authenticator.Decision;
import dev.aerie.redis.api.host.Caller;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Invocation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks the modules' {@link Authenticator}s in order, and blocks AUTH or HELLO while one is pending.
 */
final class Authenticators {
    private record Registration(ModuleHost host, Authenticator authenticator, long timeoutMillis) {}

    /**
     * The state with which a blocked call is woken. AUTH and HELLO run their own handlers again, so
     * this one is only taken, and never run.
     */
    private record Progress(Decision decision, List<Registration> remaining) implements Handler {
        @Override
        public void handle(Call call, Db db, Reply reply) {
            throw new UnsupportedOperationException();
        }
    }

    private final AccessControl access;
    private final BlockedClients blockedClients;
    private final Callers callers;
    private final List<Registration> registrations = new ArrayList<>();

    Authenticators(AccessControl access, BlockedClients blockedClients, Callers callers) {
        this.access = access;
        this.blockedClients = blockedClients;
        this.callers = callers;
    }

    /** Adds {@code authenticator}, and returns the action that removes it. */
    Runnable add(ModuleHost host, Authenticator authenticator, Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("timeout must be positive, got " + timeout);
        }
        var registration =
                new Registration(
                        host, authenticator, Math.max(1, TimeUnit.MILLISECONDS.convert(timeout)));
        registrations.add(registration);
        access.setAuthenticationHook(this::authenticate);
        return () -> registrations.remove(registration);
    }

    private @Nullable Decision authenticate(Invocation call, Bytes userName, Bytes password) {
        Progress progress =
                call.isRetry()
                                && blockedClients.takeContinuation(call.client())
                                        instanceof Progress saved
                        ? saved
                        : new Progress(Decision.ABSTAIN, List.copyOf(registrations));
        while (progress.decision instanceof Decision.Abstain && !progress.remaining.isEmpty()) {
            Registration next = progress.remaining.getFirst();
            List<Registration> remaining = progress.remaining.subList(1, progress.remaining.size());
            CompletableFuture<Progress> result =
                    startVerification(next, callers.getCaller(call), userName, password)
                            .thenApply(decision -> new Progress(decision, remaining));
            if (!result.isDone()) {
                blockCall(call, next, result);
                return null;
            }
            progress = result.join();
        }
        return progress.decision;
    }

    /** Returns a future that never fails: a failure is logged, and denies. */
    private static CompletableFuture<Decision> startVerification(
            Registration registration, Caller caller, Bytes userName, Bytes password) {
        if (registration.host.isClosed()) {
            return CompletableFuture.completedFuture(Decision.ABSTAIN);
        }
        return CompletableFuture.completedFuture(registration.authenticator)
                .thenCompose(authenticator ->
                        authenticator.authenticate(caller, userName.copy(), password.copy()))
                .thenApply(decision -> Objects.requireNonNull(decision, "The decision is null"))
                .exceptionally(failure -> {
                    registration.host.logCallbackFailure(failure);
                    return Decision.DENY;
                });
    }

    private void blockCall(
            Invocation call, Registration pending, CompletableFuture<Progress> result) {
        if (!call.canBlock()) {
            throw Errors.of(
                    "asynchronous authentication is not possible inside a transaction or without a connection");
        }
        Wait wait =
                blockedClients.await(
                        call,
                        pending.timeoutMillis,
                        reply -> reply.error("ERR authentication timed out"));
        var _ =
                result.thenAcceptAsync(
                        progress -> blockedClients.wake(wait, progress), pending.host);
    }
}
