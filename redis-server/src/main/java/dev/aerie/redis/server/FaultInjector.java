package dev.aerie.redis.server;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.processor.FilterChain;
import dev.aerie.redis.core.processor.FilterResult;
import dev.aerie.redis.core.processor.RequestReader;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.runtime.Lifecycle;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The faults of one server, as a command filter. */
final class FaultInjector {
    private final FilterChain filters;
    private final RequestReader reader;
    private final EventLoop loop;
    private final ResumeQueue resumeQueue;
    private final CommandTable commands;
    private final Map<CommandEntry, Fault> byCommand = new HashMap<>();
    private final Map<Client, CompletableFuture<Boolean>> lagging = new HashMap<>();

    /** Clients whose request has had its lag, and is about to be presented again. */
    private final Set<Client> delayed = new HashSet<>();

    private boolean filtering;

    FaultInjector(
            CommandTable commands,
            FilterChain filters,
            RequestReader reader,
            ResumeQueue resumeQueue,
            EventLoop loop,
            ClientRegistry clients,
            Lifecycle lifecycle) {
        this.filters = filters;
        this.reader = reader;
        this.loop = loop;
        this.resumeQueue = resumeQueue;
        this.commands = commands;

        clients.onReset(this::forget);
        lifecycle.onStop(() -> List.copyOf(lagging.keySet()).forEach(this::forget));
    }

    void inject(String command, Fault fault) {
        CommandEntry entry = commands.find(command);
        if (entry == null) {
            throw new IllegalArgumentException("There is no command named '" + command + "'");
        }
        byCommand.put(entry, fault);
        // A filter slows every command, so it is added with the first fault.
        if (!filtering) {
            filtering = true;
            filters.add(this::applyFault);
        }
    }

    void clear() {
        byCommand.clear();
        List.copyOf(lagging.keySet()).forEach(this::endLag);
        reader.runResumed();
    }

    private FilterResult applyFault(Invocation call) {
        Client client = call.client();
        if (client.connection() == null || delayed.remove(client)) {
            return FilterResult.ACCEPTED;
        }
        CommandEntry entry =
                byCommand.containsKey(call.entry()) ? call.entry() : call.entry().container();
        Fault fault = byCommand.remove(entry);
        if (fault == null) {
            return FilterResult.ACCEPTED;
        }
        if (fault.remaining() > 1) {
            byCommand.put(entry, fault.times(fault.remaining() - 1));
        }
        return switch (fault.effect()) {
            case Fault.Rejection(String error) -> new FilterResult.Rejected(error);
            case Fault.Lag(Duration delay) -> {
                lag(client, delay);
                yield FilterResult.DEFERRED;
            }
            case Fault.Disconnection() -> {
                client.closeAfterReply();
                yield FilterResult.DEFERRED;
            }
        };
    }

    private void lag(Client client, Duration delay) {
        client.set(Client.Mode.SUSPENDED, true);
        var timer = new CompletableFuture<Boolean>();
        lagging.put(client, timer);
        var _ =
                timer.completeOnTimeout(
                                true, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS)
                        .thenRunAsync(
                                () -> {
                                    if (lagging.get(client) == timer) {
                                        endLag(client);
                                    }
                                },
                                loop);
    }

    private void endLag(Client client) {
        forget(client);
        delayed.add(client);
        resumeQueue.retry(client);
    }

    private void forget(Client client) {
        delayed.remove(client);
        CompletableFuture<Boolean> timer = lagging.remove(client);
        if (timer != null) {
            timer.cancel(false);
        }
    }
}
