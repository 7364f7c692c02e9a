package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Caller;
import dev.aerie.redis.api.host.RequestFilter;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.processor.CommandAdmission;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the modules' {@link RequestFilter}s. The command processor calls it only while there are
 * any.
 */
final class RequestFilters {
    private record Registration(String moduleName, RequestFilter filter) {}

    private final CommandAdmission admission;
    private final CommandInvoker invoker;
    private final Callers callers;
    private final ReplayState replay;
    private final Store store;
    private final Log log;
    private final List<Registration> registrations = new ArrayList<>();

    RequestFilters(
            CommandAdmission admission,
            CommandInvoker invoker,
            Callers callers,
            ReplayState replay,
            Store store,
            Log log) {
        this.admission = admission;
        this.invoker = invoker;
        this.callers = callers;
        this.replay = replay;
        this.store = store;
        this.log = log;
    }

    /** Adds {@code filter}, and returns the action that removes it. */
    Runnable add(String moduleName, RequestFilter filter) {
        var registration = new Registration(moduleName, filter);
        registrations.add(registration);
        admission.setInterceptor(this::applyFilters);
        return () -> {
            registrations.remove(registration);
            if (registrations.isEmpty()) {
                admission.setInterceptor(null);
            }
        };
    }

    private @Nullable String applyFilters(Invocation call) {
        if (replay.isActive()
                || invoker.isModuleClient(call.client())
                || needsAuthentication(call)) {
            return null;
        }
        var request = new FilteredRequest(call);
        for (Registration registration : registrations) {
            try {
                store.runCallback(() -> registration.filter.filter(request));
            } catch (CommandException rejection) {
                return rejection.reply();
            } catch (Throwable failure) {
                String message =
                        "request filter of the module '" + registration.moduleName + "' failed";
                log.warnOnceAMinute(message, "A " + message, failure);
                return "ERR a " + message + ". Check the server's log.";
            }
        }
        request.finish();
        return null;
    }

    /** Such a call gets NOAUTH, so a filter's error cannot disclose anything to its client. */
    private static boolean needsAuthentication(Invocation call) {
        CommandEntry entry = call.entryIfKnown();
        return call.client().is(Client.Mode.UNAUTHENTICATED)
                && (entry == null || !entry.has(Flag.NO_AUTH));
    }

    /** Copies the arguments up front, so that a retained request cannot read a later one. */
    private final class FilteredRequest implements RequestFilter.Request {
        private final Invocation call;
        private final Caller caller;
        private List<Bytes> arguments;
        private boolean isRewritten;

        FilteredRequest(Invocation call) {
            this.call = call;
            caller = callers.getCaller(call);
            arguments = IntStream.range(0, call.count()).mapToObj(i -> call.arg(i).copy()).toList();
        }

        @Override
        public Caller getCaller() {
            return caller;
        }

        @Override
        public int count() {
            return arguments.size();
        }

        @Override
        public Bytes arg(int index) {
            return arguments.get(index);
        }

        @Override
        public List<Bytes> getArguments() {
            return new ArrayList<>(arguments);
        }

        @Override
        public void setArguments(List<Bytes> newArguments) {
            if (newArguments.isEmpty()) {
                throw new IllegalArgumentException("arguments must include the command's name");
            }
            arguments = newArguments.stream().map(Bytes::copy).toList();
            isRewritten = true;
        }

        void finish() {
            if (isRewritten) {
                call.clear();
                arguments.forEach(argument ->
                        call.add(argument.array(), argument.offset(), argument.length()));
                call.bind(call.client());
                call.client().setLastCommand(call.entryIfKnown());
            }
        }
    }
}
