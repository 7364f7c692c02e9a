package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.protocol.ArgumentSink;
import dev.aerie.redis.protocol.ReplyReader;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/**
 * Replays commands, such as those of the AOF, without filters, ACL checks or replies. Parse a
 * command into {@link #arguments}, then {@link #bind} and {@link #run} it.
 */
public final class CommandReplayer implements AutoCloseable {
    /** Creates replayers, each with its own client. */
    @FunctionalInterface
    public interface Factory {
        CommandReplayer createReplayer();
    }

    private final CommandProcessor processor;
    private final Client client;
    private final Invocation parsed;

    public CommandReplayer(
            CommandProcessor processor, ClientRegistry clients, InvocationFactory invocations) {
        this.processor = processor;
        client = clients.createInternal();
        parsed = invocations.createForReplay();
    }

    public ArgumentSink arguments() {
        return parsed;
    }

    /** Looks up the parsed command. The call is valid until the next is parsed. */
    public Invocation bind() {
        parsed.bindReplayed(client);
        return parsed;
    }

    /** Runs a known command with a valid number of arguments. Returns its error, or null. */
    public @Nullable String run(Invocation call) {
        long failedBefore = call.entry().getStats().getFailedCalls();
        processor.runNested(call);
        return discardReply(client, call.entry().getStats().getFailedCalls() > failedBefore);
    }

    /**
     * Empties the output of {@code client}. If its command has {@code failed}, returns the error.
     */
    public static @Nullable String discardReply(Client client, boolean failed) {
        String error = failed ? readError(client) : null;
        client.reply().rollBack(0);
        return error;
    }

    private static String readError(Client client) {
        try {
            ReplyReader.Header header = ReplyReader.drain(client.output()).readHeader();
            return header == null ? "" : header.text();
        } catch (ProtocolException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
