package dev.aerie.redis.cli;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.protocol.InlineWords;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Runs commands and lines of input on a session, and prints all of their replies. */
final class CommandRunner {
    /** Under {@code -e}: a command has got the error reply that is the message. */
    static final class ErrorReplyException extends Exception {
        ErrorReplyException(String message) {
            super(message);
        }
    }

    private static final Set<String> SUBSCRIPTIONS =
            Set.of("subscribe", "psubscribe", "ssubscribe");
    private static final Set<String> UNSUBSCRIPTIONS =
            Set.of("unsubscribe", "punsubscribe", "sunsubscribe");

    /** The commands whose replies are text for people. */
    private static final Set<String> REPORTS =
            Set.of(
                    "info",
                    "lolwut",
                    "client info",
                    "client list",
                    "cluster info",
                    "cluster nodes",
                    "debug client-eviction",
                    "debug htstats",
                    "debug htstats-key",
                    "latency doctor",
                    "latency graph",
                    "memory doctor",
                    "memory malloc-stats");

    private final Session session;
    private final ReplyPrinter printer;
    private final Options options;
    private final boolean writesToTerminal;

    CommandRunner(
            Session session, ReplyPrinter printer, Options options, boolean writesToTerminal) {
        this.session = session;
        this.printer = printer;
        this.options = options;
        this.writesToTerminal = writesToTerminal;
    }

    /** Runs a line, which may start with a repeat count. Returns false for quit and exit. */
    boolean runLine(byte[] line) throws IOException, ErrorReplyException {
        List<byte[]> words = InlineWords.split(line, 0, line.length);
        if (words == null) {
            if (options.exitsOnError) {
                throw new ErrorReplyException("Invalid argument(s)");
            }
            printer.printLine("Invalid argument(s)");
            return true;
        }
        List<Bytes> command = words.stream().map(Bytes::of).toList();
        if (command.isEmpty()) {
            return true;
        }
        Bytes first = command.getFirst();
        if (first.is("QUIT") || first.is("EXIT")) {
            return false;
        }
        if (command.size() > 1 && Longs.isValid(first) && Longs.parse(first) > 0) {
            repeatCommand(command.subList(1, command.size()), Longs.parse(first));
        } else {
            runCommand(command);
        }
        return true;
    }

    /** Runs {@code command} {@code count} times, or without end if that is negative. */
    void repeatCommand(List<Bytes> command, long count) throws IOException, ErrorReplyException {
        for (long index = 0; count < 0 || index < count; index++) {
            if (index > 0) {
                LockSupport.parkNanos(options.intervalMillis * 1_000_000L);
            }
            runCommand(command);
        }
    }

    private void runCommand(List<Bytes> command) throws IOException, ErrorReplyException {
        String name = toLowerCase(command.getFirst());
        if (name.equals("help") || name.equals("?")) {
            List<String> topic = command.stream().skip(1).map(Bytes::toString).toList();
            printer.printLine(CommandCatalog.load(session).formatHelp(topic));
            return;
        }
        session.connect();
        ServerReply reply;
        try {
            reply = session.call(command);
        } catch (EOFException | SocketException e) {
            if (!name.equals("shutdown")) { // which has no reply if it succeeds
                throw e;
            }
            session.close();
            return;
        }
        if (reply.isError() && options.exitsOnError) {
            throw new ErrorReplyException(reply.getText());
        }
        if (REPORTS.contains(name)
                || (command.size() > 1
                        && REPORTS.contains(name + " " + toLowerCase(command.get(1))))) {
            printer.printReport(reply);
        } else {
            printer.printReply(reply);
        }
        if (!reply.isError() && !session.isInTransaction()) {
            printFurtherReplies(name, command.size() - 1);
        }
    }

    private void printFurtherReplies(String name, int argumentCount) throws IOException {
        boolean isEndless = SUBSCRIPTIONS.contains(name) || name.equals("monitor");
        int replyCount =
                SUBSCRIPTIONS.contains(name) || UNSUBSCRIPTIONS.contains(name) ? argumentCount : 1;
        for (int index = 1; index < replyCount; index++) {
            printer.printReply(session.readReply());
        }
        if (writesToTerminal && SUBSCRIPTIONS.contains(name)) {
            printer.printLine("Reading messages... (press Ctrl-C to quit)");
        }
        while (isEndless) {
            printer.printReply(session.readReply());
        }
    }

    private static String toLowerCase(Bytes word) {
        return word.toLatin1().toLowerCase(Locale.ROOT);
    }
}
