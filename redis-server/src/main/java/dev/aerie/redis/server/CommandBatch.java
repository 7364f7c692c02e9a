package dev.aerie.redis.server;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.modulehost.CommandInvoker;
import java.util.List;
import java.util.Locale;

/** The commands of one {@linkplain AerieClient#pipeline pipeline} or transaction. */
public final class CommandBatch {
    private final BytesBuilder resp = new BytesBuilder();
    private int commandCount;

    CommandBatch() {}

    /**
     * Appends a command, whose arguments are those of {@link AerieClient#call(String, Object...)}.
     *
     * @throws IllegalArgumentException if the command does not get exactly one RESP2 reply
     */
    public CommandBatch add(String command, Object... arguments) {
        List<Bytes> commandLine = CommandInvoker.toArguments(command, arguments);
        requireOneReply(command, commandLine.size() > 1 ? commandLine.get(1) : Bytes.EMPTY);
        return append(commandLine);
    }

    CommandBatch append(List<Bytes> commandLine) {
        appendHeader('*', commandLine.size());
        for (Bytes argument : commandLine) {
            appendHeader('$', argument.length());
            resp.append(argument).append((byte) '\r').append((byte) '\n');
        }
        commandCount++;
        return this;
    }

    private void appendHeader(char type, int length) {
        resp.append((byte) type).appendLong(length).append((byte) '\r').append((byte) '\n');
    }

    Bytes getResp() {
        return resp;
    }

    int getCommandCount() {
        return commandCount;
    }

    /** Replies are matched to commands by their order, which these commands would break. */
    private static void requireOneReply(String command, Bytes firstArgument) {
        String advice =
                switch (command.toUpperCase(Locale.ROOT)) {
                    case "SUBSCRIBE", "PSUBSCRIBE", "SSUBSCRIBE" ->
                            "use subscribe, psubscribe or ssubscribe";
                    case "UNSUBSCRIBE", "PUNSUBSCRIBE", "SUNSUBSCRIBE" -> "close the Subscription";
                    case "MONITOR", "SYNC", "PSYNC", "REPLCONF" -> "it needs a network connection";
                    case "CLIENT" -> firstArgument.is("REPLY") ? "REPLY must stay ON" : null;
                    case "HELLO" -> firstArgument.is("3") ? "the client reads RESP2 only" : null;
                    default -> null;
                };
        if (advice != null) {
            throw new IllegalArgumentException(
                    "An in-process client cannot call " + command + ": " + advice);
        }
    }
}
