package dev.aerie.redis.replication.replica;

import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.protocol.ArgumentSink;
import dev.aerie.redis.protocol.RequestParser;

/** Scans buffered input for the EXEC of a transaction, parsing each command once. */
final class TransactionScanner implements ArgumentSink {
    private final CommandTable commands;
    private final RequestParser parser = StreamApplier.createParser();
    private final BytesView name = new BytesView();
    private boolean hasName;
    private boolean isExec;
    private int scannedBytes;

    TransactionScanner(CommandTable commands) {
        this.commands = commands;
    }

    boolean isSearching() {
        return scannedBytes > 0;
    }

    /** Returns whether EXEC has arrived. In each call, {@code from} is the transaction's start. */
    boolean scanForExec(byte[] stream, int from, int to) {
        while (true) {
            int end = parser.parse(stream, from + scannedBytes, to, this);
            if (end == RequestParser.INCOMPLETE) {
                return false;
            }
            if (end == RequestParser.MALFORMED) {
                throw new StreamApplier.MalformedStreamException(parser.getError());
            }
            scannedBytes = isExec ? 0 : end - from;
            if (isExec) {
                return true;
            }
        }
    }

    @Override
    public void clear() {
        hasName = false;
        isExec = false;
    }

    @Override
    public void add(byte[] array, int offset, int length) {
        if (!hasName) {
            hasName = true;
            CommandEntry entry = commands.findDeclared(name.wrap(array, offset, length));
            isExec = entry != null && entry.has(InternalFlag.EXECUTES_TRANSACTION);
        }
    }
}
