package dev.aerie.redis.replication.replica;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.processor.ReplayBatch;
import dev.aerie.redis.protocol.RequestParser;
import dev.aerie.redis.replication.history.ReplicationBacklog;
import java.io.IOException;
import java.util.Objects;

/**
 * Applies the replication stream, and appends its bytes unchanged to this server's backlog. A
 * transaction runs only once it has fully arrived, so the offset never lies inside one.
 */
final class StreamApplier {
    /** The input is not a sequence of RESP commands. */
    static final class MalformedStreamException extends RuntimeException {
        MalformedStreamException(String cause) {
            super(cause);
        }
    }

    /** Creates the applier of a stream whose next command is for {@code database}. */
    @FunctionalInterface
    interface Factory {
        StreamApplier createApplier(PrimarySocket socket, int database);
    }

    private static final int SLICE_BYTES = 256 * 1024;

    private final PrimarySocket socket;
    private final Client client;
    private final PrimaryCommandRunner runner;
    private final ReplicationBacklog backlog;
    private final AckSender ackSender;
    private final ClientPause pause;
    private final PrimaryInputBuffer input;
    private final ReplayBatch batch;
    private final TransactionScanner transactionScanner;
    private final int[] commandEndOffsets = new int[ReplayBatch.SIZE];
    private final RequestParser parser = createParser();
    private boolean inTransaction;

    StreamApplier(
            PrimarySocket socket,
            Client client,
            PrimaryCommandRunner runner,
            ReplicationBacklog backlog,
            AckSender ackSender,
            ClientPause pause,
            CommandTable commands) {
        this.socket = socket;
        this.client = client;
        this.runner = runner;
        this.backlog = backlog;
        this.ackSender = ackSender;
        this.pause = pause;

        input = socket.input();
        batch = runner.createBatch();
        transactionScanner = new TransactionScanner(commands);
        ackSender.reset();
    }

    static RequestParser createParser() {
        var parser = new RequestParser();
        parser.setLimits(QueryBuffer.MAX_HELD_BYTES, true);
        return parser;
    }

    Client client() {
        return client;
    }

    /** Runs once a second. */
    void runCronTask() {
        batch.releaseBuffers();
        input.shrink();
        ackSender.requestAck();
    }

    /** Applies some of what has arrived and acknowledges it. Returns whether there is more. */
    boolean advance() throws IOException {
        if (client.is(Client.Mode.CLOSED)) {
            throw new IOException("The connection was killed");
        }
        boolean more = !pause.isActive() && applySlice();
        ackSender.sendIfDue(socket);
        return more;
    }

    private boolean applySlice() throws IOException {
        if (input.size() == 0) {
            return false;
        }
        if (transactionScanner.isSearching()) {
            inTransaction =
                    transactionScanner.scanForExec(input.array(), input.start(), input.end());
            if (!inTransaction) {
                return false;
            }
        }
        runner.beginReplay();
        Objects.requireNonNull(client.connection()).markActive();
        int from = input.start();
        try {
            boolean more;
            do {
                more = applyBatch();
            } while (more && (inTransaction || input.start() - from < SLICE_BYTES));
            return more;
        } finally {
            runner.endReplay();
            backlog.append(input.array(), from, input.start());
        }
    }

    private boolean applyBatch() throws IOException {
        int count = 0;
        int end = input.start();
        while (count < ReplayBatch.SIZE && (end = parse(end, batch.getCall(count))) >= 0) {
            commandEndOffsets[count++] = end;
        }
        batch.bind(count, client);
        runner.beginBatch();
        try {
            for (int i = 0; i < count; i++) {
                if (!apply(batch.prepareCall(i))) {
                    parser.reset();
                    return false;
                }
                input.consumeTo(commandEndOffsets[i]);
            }
        } finally {
            runner.endBatch();
        }
        return end >= 0;
    }

    private int parse(int from, Invocation call) {
        int end = parser.parse(input.array(), from, input.end(), call);
        if (end == RequestParser.MALFORMED) {
            throw new MalformedStreamException(parser.getError());
        }
        if (end >= 0 && input.array()[from] != '*' && call.count() > 0) {
            throw new MalformedStreamException(
                    "Protocol error: Master using the inline protocol. Desync?");
        }
        return end;
    }

    /** Returns false if {@code call} begins a transaction whose EXEC has not arrived. */
    private boolean apply(Invocation call) throws IOException {
        CommandEntry entry = call.entryIfKnown();
        if (entry == null || !entry.acceptsArgumentCount(call.count())) {
            if (call.count() > 0) {
                runner.rejectCommand(call);
            }
        } else if (entry.has(InternalFlag.BEGINS_TRANSACTION)) {
            inTransaction =
                    inTransaction
                            || transactionScanner.scanForExec(
                                    input.array(), input.start(), input.end());
            return inTransaction;
        } else if (entry.has(InternalFlag.EXECUTES_TRANSACTION)) {
            inTransaction = false;
        } else if (entry.has(InternalFlag.REPLICATION_CONTROL)) {
            if (call.is(1, "GETACK")) {
                ackSender.requestAck();
            }
        } else {
            runner.runCommand(call, entry);
        }
        if (!inTransaction) {
            runner.endUnit();
        }
        return true;
    }
}
