package dev.aerie.redis.core.shutdown;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.processor.BusyEventProcessor;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.core.shutdown.Shutdown.Option;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** SHUTDOWN. Its client stays suspended while the shutdown is delayed. */
final class ShutdownCommand {
    private static final String FAILED_ERROR = "ERR Errors trying to SHUTDOWN. Check logs.";

    private final Shutdown shutdown;
    private final BusyEventProcessor busyEvents;
    private final ResumeQueue resumeQueue;
    private final List<Client> waitingClients = new ArrayList<>();

    ShutdownCommand(Shutdown shutdown, BusyEventProcessor busyEvents, ResumeQueue resumeQueue) {
        this.shutdown = shutdown;
        this.busyEvents = busyEvents;
        this.resumeQueue = resumeQueue;
    }

    void register(CommandTable commands) {
        shutdown.onCancel(this::failWaitingClients);
        commands.add(
                Command.named("shutdown")
                        .arity(-1)
                        .since("1.0.0")
                        .summary("Saves the data and stops the server.")
                        .syntax("[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]")
                        .flags(
                                Flag.ADMIN,
                                Flag.NOSCRIPT,
                                Flag.LOADING,
                                Flag.STALE,
                                Flag.NO_MULTI,
                                Flag.ALLOW_BUSY)
                        .handler((call, _, reply) -> execute(call, reply)));
    }

    /** Returns how many clients wait for their SHUTDOWN. */
    int getWaitingCount() {
        return waitingClients.size();
    }

    private void execute(Call call, Reply reply) {
        Set<Option> options = parseOptions(call);
        String busyError = busyEvents.getBusyError();
        if (options.contains(Option.ABORT)) {
            if (!shutdown.abort()) {
                throw Errors.of("No shutdown in progress.");
            }
            reply.ok();
        } else if (busyError != null) {
            if (!options.contains(Option.NOSAVE)) {
                throw new CommandException(busyError);
            }
            shutdown.abandonRunningCommand();
        } else if (!shutdown.begin(options)) {
            throw new CommandException(FAILED_ERROR);
        } else if (!shutdown.isDone()) {
            Client.of(call).set(Client.Mode.SUSPENDED, true);
            waitingClients.add(Client.of(call));
        }
    }

    private static Set<Option> parseOptions(Call call) {
        Set<Option> options = EnumSet.noneOf(Option.class);
        for (int i = 1; i < call.count(); i++) {
            int index = i;
            options.add(
                    Arrays.stream(Option.values())
                            .filter(option -> call.is(index, option.name()))
                            .findAny()
                            .orElseThrow(Errors::syntax));
        }
        if ((options.contains(Option.ABORT) && options.size() > 1)
                || options.containsAll(Set.of(Option.SAVE, Option.NOSAVE))) {
            throw Errors.syntax();
        }
        return options;
    }

    private void failWaitingClients() {
        for (Client client : waitingClients) {
            client.writeDeferredReply(reply -> reply.error(FAILED_ERROR));
            resumeQueue.resume(client);
        }
        waitingClients.clear();
    }
}
