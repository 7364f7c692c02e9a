package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.persistence.load.ReplayErrorBehavior;
import dev.aerie.redis.protocol.RequestParser;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Replays the commands of one file, in slices. A transaction is read twice, first to find its EXEC
 * and then to run it, so its length costs no memory.
 */
final class CommandFileReplayer implements Closeable {
    /** The file has bytes that are not a RESP command. */
    static final class FormatException extends IOException {
        private FormatException(String message) {
            super(message);
        }
    }

    private static final int BUFFER_BYTES = 256 * 1024;
    private static final int MAX_BUFFER_BYTES = Integer.MAX_VALUE - 8;

    private static final long NO_TRANSACTION = -1;

    private final CommandFileOpener opener;
    private final AofLoadJob.Source source;
    private final boolean ignoresErrors;
    private final Disk.File file;
    private final CommandReplayer replayer;
    private final RequestParser parser = new RequestParser();

    private byte[] buffer = new byte[BUFFER_BYTES];
    private int position;
    private int limit;

    /** The file offset of the buffer's first byte. */
    private long bufferOffset;

    private long validBytes;
    private long failedCommands;

    /** While searching for an EXEC: the offset of the transaction's first command. */
    private long transactionOffset = NO_TRANSACTION;

    CommandFileReplayer(CommandFileOpener opener, AofLoadJob.Source source, long from)
            throws IOException {
        this.opener = opener;
        this.source = source;
        ignoresErrors = opener.errorPolicy.getBehavior() == ReplayErrorBehavior.IGNORE;
        file = opener.disk.open(source.path(), Disk.Access.READ);
        replayer = opener.replayers.createReplayer();
        parser.setLimits(MAX_BUFFER_BYTES, true);
        bufferOffset = validBytes = from;
    }

    /** Returns the file offset after the last complete command or transaction. */
    long validBytes() {
        return validBytes;
    }

    /** Runs at most {@code steps} commands, and returns whether no complete command remains. */
    boolean replaySlice(int steps) throws IOException {
        opener.replayState.begin(ReplayState.Source.LOG_FILE);
        opener.propagation.setMuted(true);
        try {
            return replayCommands(steps);
        } finally {
            opener.propagation.setMuted(false);
            opener.replayState.end();
        }
    }

    private boolean replayCommands(int steps) throws IOException {
        for (int step = 0; step < steps; step++) {
            int end = position == limit ? RequestParser.INCOMPLETE : parseNext();
            if (end == RequestParser.MALFORMED) {
                requireOnlyZerosToFollow();
                return true;
            }
            if (end == RequestParser.INCOMPLETE) {
                if (!fillBuffer()) {
                    return true;
                }
            } else if (buffer[position] == '#') {
                checkTimestamp(Bytes.of(buffer).slice(position, end));
                seekTo(bufferOffset + end);
            } else {
                seekTo(handleCommand(replayer.bind(), bufferOffset + end));
            }
        }
        return false;
    }

    private void checkTimestamp(Bytes annotation) throws FormatException {
        if (opener.maxTimestamp != Long.MAX_VALUE) {
            String text = annotation.toLatin1().strip();
            if (text.matches("#TS:[0-9]{1,18}")
                    && Long.parseLong(text.substring("#TS:".length())) > opener.maxTimestamp) {
                throw new FormatException(appendLocation("Reached " + text));
            }
        }
    }

    private void seekTo(long offset) {
        if (offset < bufferOffset) {
            bufferOffset = offset;
            limit = 0;
        }
        position = (int) (offset - bufferOffset);
        if (transactionOffset == NO_TRANSACTION) {
            validBytes = Math.max(validBytes, offset);
        }
    }

    private int parseNext() throws IOException {
        if (buffer[position] == '#') { // an annotation, such as a timestamp
            int end = Bytes.of(buffer).slice(0, limit).indexOf('\n', position);
            return end < 0 ? RequestParser.INCOMPLETE : end + 1;
        }
        int end =
                buffer[position] == '*'
                        ? parser.parse(buffer, position, limit, replayer.arguments())
                        : RequestParser.MALFORMED;
        if (end >= 0 && (buffer[end - 2] != '\r' || buffer[end - 1] != '\n')) {
            return RequestParser.MALFORMED;
        }
        return end;
    }

    /** Handles the command that ends at {@code endOffset}, and returns the offset to read next. */
    private long handleCommand(Invocation call, long endOffset) throws IOException {
        if (call.count() == 0) {
            throw createFormatException();
        }
        CommandEntry entry = call.entryIfKnown();
        if (entry == null || !entry.acceptsArgumentCount(call.count())) {
            Bytes name = call.arg(0).prefix(128);
            throw createException(
                    entry == null
                            ? "Unknown command '" + opener.log.userData(name.toString()) + "'"
                            : "Wrong number of arguments for '" + name + "'");
        }
        boolean isSearching = transactionOffset != NO_TRANSACTION;
        if (entry.has(InternalFlag.BEGINS_TRANSACTION)) {
            if (!isSearching && endOffset > validBytes) {
                transactionOffset = endOffset;
            }
        } else if (entry.has(InternalFlag.EXECUTES_TRANSACTION)) {
            if (isSearching) {
                long firstCommandOffset = transactionOffset;
                transactionOffset = NO_TRANSACTION;
                validBytes = endOffset;
                return firstCommandOffset;
            }
        } else if (!isSearching) {
            runCommand(call);
        }
        return endOffset;
    }

    private void runCommand(Invocation call) throws IOException {
        String error = replayer.run(call);
        if (opener.store.isExhausted()) {
            throw createException("Out of memory");
        }
        if (error == null) {
            return;
        }
        if (call.entry().has(InternalFlag.SELECTS_DATABASE)) {
            throw createException(
                    "SELECT names a database index at or above the setting 'databases'");
        }
        String message =
                appendLocation(
                        "The command '"
                                + call.entry().name()
                                + "' failed with '"
                                + opener.log.userData(error)
                                + "'");
        if (!ignoresErrors) {
            throw new IOException(
                    message
                            + ". To load the file without such commands, set propagation-error-behavior to ignore");
        }
        if (failedCommands++ == 0) {
            opener.log.warning(message);
        }
    }

    private boolean fillBuffer() throws IOException {
        if (position > 0) {
            System.arraycopy(buffer, position, buffer, 0, limit - position);
            bufferOffset += position;
            limit -= position;
            position = 0;
        }
        if (limit == MAX_BUFFER_BYTES) {
            throw createFormatException();
        }
        if (limit == buffer.length) {
            buffer = Arrays.copyOf(buffer, (int) Math.min(2L * limit, MAX_BUFFER_BYTES));
        }
        int count =
                file.read(
                        ByteBuffer.wrap(
                                buffer, limit, Math.min(buffer.length - limit, BUFFER_BYTES)),
                        bufferOffset + limit);
        limit += Math.max(count, 0);
        return count >= 0;
    }

    /** After a power failure, some file systems show the unsynced end of a file as zeros. */
    private void requireOnlyZerosToFollow() throws IOException {
        long end = file.size();
        for (boolean isZeroByte = true; isZeroByte && end > bufferOffset + position; ) {
            byte[] block =
                    file.read(
                            Math.max(end - BUFFER_BYTES, bufferOffset + position),
                            (int) Math.min(BUFFER_BYTES, end - bufferOffset - position));
            for (int i = block.length - 1; isZeroByte && i >= 0; i--) {
                isZeroByte = block[i] == 0;
                end -= isZeroByte ? 1 : 0;
            }
        }
        parser.reset();
        boolean isTruncated =
                end == bufferOffset + position
                        || (end <= bufferOffset + limit
                                && buffer[position] == '*'
                                && parser.parse(
                                                buffer,
                                                position,
                                                (int) (end - bufferOffset),
                                                replayer.arguments())
                                        == RequestParser.INCOMPLETE);
        if (!isTruncated) {
            throw createFormatException();
        }
    }

    private IOException createFormatException() {
        return new FormatException(appendLocation("Bad file format"));
    }

    private IOException createException(String cause) {
        return new IOException(appendLocation(cause));
    }

    private String appendLocation(String cause) {
        return cause + " reading the " + source + " at offset " + (bufferOffset + position);
    }

    @Override
    public void close() throws IOException {
        if (failedCommands > 1) {
            opener.log.warning(failedCommands + " commands failed in the " + source);
        }
        replayer.close();
        file.close();
    }
}
