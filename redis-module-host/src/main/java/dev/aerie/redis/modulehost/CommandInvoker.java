package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.CommandProcessor;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.protocol.ReplyReader;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;

/** Executes commands for Java code through the command processor, as internal clients. */
public final class CommandInvoker {
    static final String PAUSED_ERROR = "ERR writes are paused";

    /** Limits recursion, so that the stack cannot overflow during a write. */
    private static final int MAX_DEPTH = 32;

    private final CommandClock commandClock;
    private final CallContext context;
    private final ClientRegistry clients;
    private final InvocationFactory invocations;
    private final ClientPause pause;
    private final AccessControl access;
    private final CommandProcessor processor;
    private final EffectPropagator effects;
    private final List<Client> clientsByDepth = new ArrayList<>();
    private int depth;

    CommandInvoker(
            ClientRegistry clients,
            InvocationFactory invocations,
            CommandProcessor processor,
            CallContext context,
            CommandClock commandClock,
            AccessControl access,
            ClientPause pause,
            EffectPropagator effects) {
        this.effects = effects;
        this.commandClock = commandClock;
        this.context = context;
        this.clients = clients;
        this.invocations = invocations;
        this.pause = pause;
        this.access = access;
        this.processor = processor;
    }

    /**
     * Copies {@code command} and {@code arguments}, each of which is bytes, a string or a number.
     */
    public static List<Bytes> toArguments(String command, Object... arguments) {
        List<Bytes> commandArguments = new ArrayList<>(arguments.length + 1);
        commandArguments.add(Bytes.of(command));
        for (Object argument : arguments) {
            commandArguments.add(
                    switch (argument) {
                        case ByteSource bytes -> Bytes.copyOf(bytes);
                        case byte[] bytes -> Bytes.of(bytes.clone());
                        case String text -> Bytes.of(text);
                        case Number number -> Bytes.of(number.toString());
                        default ->
                                throw new IllegalArgumentException(
                                        "Unsupported argument type: "
                                                + argument.getClass().getName());
                    });
        }
        return commandArguments;
    }

    /** Executes a top-level command as a temporary client with all permissions. */
    public Result invokeAsOwner(List<Bytes> commandArguments) {
        Client client = clients.createInternal();
        try {
            return runTopLevel(invocations.create(client, commandArguments));
        } finally {
            client.close();
        }
    }

    /**
     * Implements {@link dev.aerie.redis.api.host.Host#invoke}.
     *
     * @param database the database of a top-level call; a nested one uses its caller's
     */
    Result invoke(int database, List<Bytes> commandArguments) {
        Invocation outer = context.current();
        Client client = getNextClient(outer == null ? database : outer.client().database().index());
        if (outer != null) {
            access.inheritPermissions(client, outer.client());
        }
        Invocation call = invocations.create(client, commandArguments);
        checkInvocable(call);
        return runCall(call);
    }

    /** Executes {@code entry}, which is not in the command table, with all permissions. */
    void invokeUnlisted(int database, CommandEntry entry) {
        var _ = runCall(invocations.create(getNextClient(database), entry));
    }

    /** Returns whether {@code client} is running a command for a module. */
    boolean isModuleClient(Client client) {
        return depth > 0 && clientsByDepth.get(depth - 1) == client;
    }

    /** Returns the client for the next level of nesting, with all permissions. */
    private Client getNextClient(int database) {
        if (depth == MAX_DEPTH) {
            throw Errors.of("modules' commands are nested more than " + MAX_DEPTH + " deep");
        }
        if (depth == clientsByDepth.size()) {
            clientsByDepth.add(clients.createInternal());
        }
        Client client = clientsByDepth.get(depth);
        client.selectDatabase(client.database().database(database));
        client.setUser(null);
        client.set(Client.Mode.RESTRICTED, false);
        return client;
    }

    private Result runCall(Invocation call) {
        Invocation outer = context.current();
        CommandEntry entry = call.entry();
        if (outer == null
                && pause.isActive()
                && (entry.has(Flag.WRITE) || entry.has(Flag.MAY_REPLICATE))) {
            throw new CommandException(PAUSED_ERROR);
        }
        depth++;
        try {
            return outer == null ? runTopLevel(call) : runNested(outer, call);
        } finally {
            depth--;
        }
    }

    private static void checkInvocable(Invocation call) {
        CommandEntry entry = call.entryIfKnown();
        if (entry == null) {
            throw Errors.of("unknown command '%.128s'".formatted(call.arg(0).toLatin1()));
        }
        if (!entry.acceptsArgumentCount(call.count())) {
            throw Errors.wrongArity(entry.command());
        }
        if (entry.has(Flag.NOSCRIPT)) {
            throw Errors.of("a module cannot invoke '" + entry.name() + "'");
        }
    }

    private Result runTopLevel(Invocation call) {
        commandClock.refresh();
        processor.process(call);
        return readResult(call);
    }

    private Result runNested(Invocation outer, Invocation call) {
        if (call.entry().has(Flag.WRITE) && !outer.entry().has(Flag.WRITE)) {
            throw new IllegalStateException(
                    "A command must be flagged WRITE to invoke '" + call.entry().name() + "'");
        }
        // Built-in commands, such as INFO and AUTH, also run module code.
        boolean isModuleCall = !outer.command().docs().module().isEmpty();
        EffectRecorder recorder = isModuleCall ? effects.getRecorder(outer) : null;
        if (recorder != null) {
            recorder.beforeInvoke(call);
        } else if (isModuleCall && outer.entry().has(Flag.WRITE)) {
            call.suppressPropagation();
        }
        processor.runNested(call);
        if (recorder != null) {
            recorder.afterInvoke();
        }
        return readResult(call);
    }

    private static Result readResult(Invocation call) {
        Result result;
        try {
            result = ReplyReader.drain(call.client().output()).readReply();
        } catch (ProtocolException e) {
            throw new IllegalArgumentException("The command's reply is not valid RESP2", e);
        }
        if (result instanceof Result.Failure(String text)) {
            throw new CommandException(text);
        }
        return result == null ? new Result.Nil() : result;
    }
}
