package dev.aerie.redis.core.processor;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import java.util.Locale;

/** Redis's error replies for a command that is rejected before it runs. */
public final class RejectionErrors {
    /** The reply to a command for which the memory budget has no memory. */
    public static final String OVER_BUDGET =
            "OOM command not allowed when the system refuses memory.";

    static final String NO_AUTH = "NOAUTH Authentication required.";
    static final String NOT_IN_MULTI = "ERR Command not allowed inside a transaction";
    static final String MONITOR_KEYSPACE = "ERR Replica can't interact with the keyspace";

    private static final int MAX_QUOTED_BYTES = 128;

    private RejectionErrors() {}

    static String formatUnknownCommand(Invocation call, CommandTable commands) {
        String name = quote(call.arg(0), MAX_QUOTED_BYTES);
        if (call.count() > 1
                && name.length() == call.arg(0).length()
                && name.indexOf('|') < 0
                && commands.find(name) != null) {
            return "ERR unknown subcommand '%s'. Try %s HELP."
                    .formatted(quote(call.arg(1), MAX_QUOTED_BYTES), name.toUpperCase(Locale.ROOT));
        }
        var arguments = new StringBuilder();
        for (int i = 1; i < call.count() && arguments.length() < MAX_QUOTED_BYTES; i++) {
            String argument = quote(call.arg(i), MAX_QUOTED_BYTES - arguments.length());
            arguments.append('\'').append(argument).append("' ");
        }
        String error = "ERR unknown command '" + name + "'";
        return call.count() == 1 ? error : error + ", with args beginning with: " + arguments;
    }

    static String formatWrongArity(CommandEntry entry) {
        return Errors.wrongArity(entry.command()).reply();
    }

    static String formatSubscribedContext(CommandEntry entry) {
        return "ERR Can't execute '"
                + entry.name()
                + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context";
    }

    /** Redis quotes with C's formatting, which stops at a zero byte. */
    private static String quote(Bytes text, int maxBytes) {
        Bytes start = text.prefix(maxBytes);
        int zero = start.indexOf('\0', 0);
        return (zero < 0 ? start : start.slice(0, zero)).toLatin1();
    }
}
