package dev.aerie.redis.cli;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cli.ServerReply.Kind;
import dev.aerie.redis.protocol.InlineWords;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Prints replies in redis-cli's two formats: typed and quoted for a terminal, and raw for scripts.
 * A failure of the output is an {@link UncheckedIOException}, unlike one of the connection.
 */
public final class ReplyPrinter {
    private final OutputStream output;
    private final boolean isRaw;

    public ReplyPrinter(OutputStream output, boolean isRaw) {
        this.output = new BufferedOutputStream(output);
        this.isRaw = isRaw;
    }

    public void printReply(ServerReply reply) {
        if (isRaw) {
            writeRaw(reply);
        } else {
            writeFormatted(reply, 0);
        }
        printLine("");
    }

    /** Prints a reply that is text for people, such as that of INFO, in either format as it is. */
    void printReport(ServerReply reply) {
        writeRaw(reply);
        flush();
    }

    void printPush(ServerReply push) {
        List<ServerReply> items = push.items();
        if (!isRaw
                && items.size() == 2
                && items.getFirst().content().is("INVALIDATE")
                && items.getLast().kind() == Kind.ARRAY) {
            printLine(
                    items.getLast().items().stream()
                            .map(key -> InlineWords.quote(key.content()).replaceAll("^\"|\"$", "'"))
                            .collect(Collectors.joining(", ", "-> invalidate: ", "")));
        } else {
            printReply(push);
        }
    }

    void printLine(String text) {
        write(text + "\n");
        flush();
    }

    private void writeRaw(ServerReply reply) {
        write(reply.kind() == Kind.BOOLEAN ? Bytes.of(formatBoolean(reply)) : reply.content());
        if (reply.isError()) {
            write("\n");
        }
        for (int i = 0; i < reply.items().size(); i++) {
            if (i > 0) {
                write(reply.kind() == Kind.MAP && i % 2 == 1 ? " " : "\n");
            }
            writeRaw(reply.items().get(i));
        }
    }

    /** Writes {@code reply} without a final line break. Its later lines start at {@code column}. */
    private void writeFormatted(ServerReply reply, int column) {
        switch (reply.kind()) {
            case STATUS, VERBATIM -> write(reply.content());
            case ERROR -> writeLabelled("(error) ", reply);
            case INTEGER -> writeLabelled("(integer) ", reply);
            case DOUBLE -> writeLabelled("(double) ", reply);
            case BIG_NUMBER -> writeLabelled("(big number) ", reply);
            case BOOLEAN -> write(formatBoolean(reply));
            case NULL -> write("(nil)");
            case STRING -> write(InlineWords.quote(reply.content()));
            case ARRAY -> writeEntries(reply, column, ") ", "(empty array)");
            case SET -> writeEntries(reply, column, "~ ", "(empty set)");
            case MAP -> writeEntries(reply, column, "# ", "(empty hash)");
            case PUSH -> writeEntries(reply, column, ") ", "(empty push)");
        }
    }

    private void writeEntries(ServerReply reply, int column, String marker, String emptyText) {
        int entryCount = countEntries(reply);
        int labelWidth = (entryCount + marker).length();
        Iterator<ServerReply> items = reply.items().iterator();
        write(entryCount == 0 ? emptyText : "");
        for (int number = 1; number <= entryCount; number++) {
            String label = number + marker;
            write(
                    (number == 1 ? "" : breakLine(column))
                            + " ".repeat(labelWidth - label.length())
                            + label);
            writeFormatted(items.next(), column + labelWidth);
            if (reply.kind() == Kind.MAP) {
                ServerReply value = items.next();
                write(" => " + (hasSeveralLines(value) ? breakLine(column + labelWidth) : ""));
                writeFormatted(value, column + labelWidth);
            }
        }
    }

    private static String breakLine(int column) {
        return "\n" + " ".repeat(column);
    }

    private static int countEntries(ServerReply reply) {
        return reply.items().size() / (reply.kind() == Kind.MAP ? 2 : 1);
    }

    private static boolean hasSeveralLines(ServerReply reply) {
        return countEntries(reply) > 1
                || (countEntries(reply) == 1 && hasSeveralLines(reply.items().getLast()));
    }

    private static String formatBoolean(ServerReply reply) {
        return reply.content().is("T") ? "(true)" : "(false)";
    }

    private void writeLabelled(String label, ServerReply reply) {
        write(label);
        write(reply.content());
    }

    private void write(String text) {
        write(Bytes.of(text));
    }

    private void write(Bytes bytes) {
        try {
            output.write(bytes.array(), bytes.offset(), bytes.length());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void flush() {
        try {
            output.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
