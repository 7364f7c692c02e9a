package dev.aerie.redis.core.processor;

import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.client.FailureHandler;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.client.InvocationFactory;
import dev.aerie.redis.core.net.QueryBuffer;
import dev.aerie.redis.core.runtime.CommandClock;
import dev.aerie.redis.core.stats.ServerStats;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.protocol.RequestParser;
import dev.aerie.redis.store.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Parses query buffers into batches of requests, prefetches their keys, and runs them in order.
 * Without pipelining, a batch spans the clients that are readable in one iteration.
 *
 * <p>The lookahead is not observable. A request is consumed only when it has run, so a command that
 * blocks or closes its client undoes the parsing of those after it.
 */
public final class RequestDispatcher {
    private static final int BATCH_SIZE = 64;

    /**
     * Each sender holds a receive buffer until its batch has run, and more would not stay cached.
     */
    private static final int MAX_SENDERS = 16;

    /**
     * What {@link #parseRequests} returns for a request whose arguments do not fit the memory
     * budget.
     */
    private static final int NO_MEMORY = RequestParser.MALFORMED - 1;

    private final Log log;
    private final CommandClock commandClock;
    private final Store store;
    private final InvocationFactory invocations;
    private final FailureHandler failureHandler;
    private final CommandProcessor processor;
    private final KeyPrefetcher prefetcher;
    private final ServerStats stats;
    private Invocation[] batch = new Invocation[BATCH_SIZE];
    private @Nullable Connection[] senders = new Connection[BATCH_SIZE];
    private int size;
    private int senderCount;

    /** The connection that is being parsed, whose buffer must stay as it is across a drain. */
    private @Nullable Connection parsingConnection;

    /** The size of the batch that is running. */
    private int runningCount;

    /** The client whose slow command a nested iteration has interrupted. */
    private @Nullable Client interruptedClient;

    public RequestDispatcher(
            CommandProcessor processor,
            InvocationFactory invocations,
            Store store,
            KeyPrefetcher prefetcher,
            ServerStats stats,
            CommandClock commandClock,
            FailureHandler failureHandler,
            Log log) {
        this.log = log;
        this.commandClock = commandClock;
        this.store = store;
        this.invocations = invocations;
        this.failureHandler = failureHandler;
        this.processor = processor;
        this.prefetcher = prefetcher;
        this.stats = stats;
        Arrays.setAll(batch, _ -> invocations.createForRequests());
    }

    /** Releases the argument views of the batch, which must have been drained. */
    public void releaseArgumentBuffers() {
        Arrays.stream(batch).forEach(Invocation::releaseBuffers);
    }

    /** Whether the command of {@code client} is running outside a nested iteration. */
    boolean isInterrupted(Client client) {
        return client == interruptedClient;
    }

    /**
     * Runs the batch if it is full of senders, or has views into the buffer of {@code connection}.
     */
    void prepareRead(Connection connection) {
        if (senderCount >= MAX_SENDERS || isBatched(connection)) {
            drain();
        }
        senderCount++;
    }

    /** Answers the first request in the buffer with an error, and discards it as it arrives. */
    void skipRequest(Client client, Connection connection) {
        Invocation call = batch[size];
        call.releaseBuffers();
        call.bind(client);
        processor.rejectUnread(call, RejectionErrors.OVER_BUDGET);
        connection.input().beginSkip();
    }

    private boolean isBatched(Connection connection) {
        for (int i = 0; i < size; i++) {
            if (senders[i] == connection) {
                return true;
            }
        }
        return false;
    }

    /**
     * The heap that the batch's argument views take, which are kept for a second after a request.
     */
    public long getArgumentHeapBytes() {
        return Arrays.stream(batch).mapToLong(Invocation::getArgumentHeapBytes).sum();
    }

    /** Drops the views of finished requests, which keep their clients' former buffers alive. */
    public void releaseFinishedArguments() {
        int usedCount = Math.max(runningCount, parsingConnection == null ? size : size + 1);
        for (int i = 0; i < batch.length; i++) {
            if (i < usedCount) {
                batch[i].releaseUnusedArguments();
            } else {
                batch[i].releaseBuffers();
            }
        }
    }

    /** Looks up the commands of the batch again, after one of them has changed the table. */
    public void refreshCommands() {
        Arrays.stream(batch).forEach(Invocation::refreshCommand);
    }

    /**
     * Runs {@code nestedIteration} with a new batch, in the middle of a command of {@code
     * busyClient}. The other clients' requests in the running batch go first.
     */
    void interruptBatch(@Nullable Client busyClient, Runnable nestedIteration) {
        List<Client> unbatchedClients = unbatchOtherClients(busyClient);
        Invocation[] outerBatch = batch;
        @Nullable Connection[] outerSenders = senders;
        Connection outerParsingConnection = parsingConnection;
        int outerRunningCount = runningCount;
        batch = new Invocation[BATCH_SIZE];
        Arrays.setAll(batch, _ -> invocations.createForRequests());
        senders = new Connection[BATCH_SIZE];
        parsingConnection = null;
        interruptedClient = busyClient;
        try {
            unbatchedClients.forEach(
                    client -> dispatchInput(client, Objects.requireNonNull(client.connection())));
            drain();
            nestedIteration.run();
        } finally {
            batch = outerBatch;
            senders = outerSenders;
            parsingConnection = outerParsingConnection;
            runningCount = outerRunningCount;
            interruptedClient = null;
        }
    }

    /** Takes the others' requests out of the running batch, so that they need not wait for it. */
    private List<Client> unbatchOtherClients(@Nullable Client busyClient) {
        List<Client> unbatchedClients = new ArrayList<>();
        for (int i = 0; i < runningCount; i++) {
            Connection sender = senders[i];
            Client client = batch[i].client();
            if (sender != null && client != busyClient) {
                senders[i] = null;
                if (!unbatchedClients.contains(client)) {
                    sender.input().rewind();
                    unbatchedClients.add(client);
                }
            }
        }
        return unbatchedClients;
    }

    /** Parses what {@code connection} has buffered into the batch, and runs each full batch. */
    void dispatchInput(Client client, Connection connection) {
        QueryBuffer input = connection.input();
        parsingConnection = connection;
        stats.countInputEvent();
        while (client.isRunnable()) {
            if (input.isSkipping() && !input.continueSkip()) {
                client.closeAfterReply();
            }
            if (input.isSkipping()) {
                break;
            }
            boolean trusted = !client.is(Mode.UNAUTHENTICATED);
            input.parser().setLimits(store.maxStringBytes(), trusted);
            int end = parseRequests(client, connection, trusted ? BATCH_SIZE : size + 1);
            if (end == RequestParser.INCOMPLETE) {
                break;
            }
            if (end == RequestParser.MALFORMED && !isBatched(connection)) {
                log.verbose(input.parser().getError() + " from client " + client.address());
                client.reply().error("ERR " + input.parser().getError());
                client.closeAfterReply();
            } else if (end == NO_MEMORY && !isBatched(connection)) {
                skipRequest(client, connection);
            }
            drain(); // what comes before a malformed request runs first, and may change the limits
        }
        parsingConnection = null;
        if (size == 0 || senders[size - 1] != connection) {
            input.settle();
        }
    }

    /** Adds requests until the batch has the given size, and returns what the last parse did. */
    private int parseRequests(Client client, Connection connection, int targetSize) {
        QueryBuffer input = connection.input();
        int end;
        do {
            Invocation call = batch[size];
            try {
                end = input.parseNext(call);
            } catch (OutOfMemoryError _) {
                call.releaseBuffers();
                return NO_MEMORY;
            }
            if (end >= 0) {
                call.end = end;
                call.bind(client);
                senders[size++] = connection;
            }
        } while (end >= 0 && size < targetSize);
        return end;
    }

    /** Runs the requests that are waiting for the batch to fill. */
    public void drain() {
        int count = size;
        senderCount = 0;
        if (count == 0) {
            return;
        }
        size = 0;
        runningCount = count;
        int prefetchedCount = prefetcher.prefetchBatch(batch, 0, count);
        commandClock.refresh();
        processor.beginBatch();
        int requestCount = 0;
        for (int i = 0; i < count; i++) {
            if (i == prefetchedCount) {
                prefetchedCount = prefetcher.prefetchBatch(batch, i, count);
            }
            Connection sender = senders[i];
            if (sender != null && runRequest(batch[i], sender.input())) {
                sender.countRequest();
                requestCount++;
            }
        }
        int pipelineCount = 0;
        runningCount = 0;
        processor.endBatch(); // the slow log may yet copy a request out of its buffer
        for (int i = 0; i < count; i++) {
            Connection sender = senders[i];
            if (sender != null && (i + 1 == count || senders[i + 1] != sender)) {
                sender.markActive();
                sender.countPipeline();
                pipelineCount++;
                if (sender != parsingConnection) {
                    sender.input().settle();
                }
            }
        }
        stats.countPipelines(pipelineCount, requestCount);
    }

    /** Returns whether the request was consumed, and not deferred. */
    private boolean runRequest(Invocation call, QueryBuffer input) {
        try {
            if (call.client().isRunnable() && (call.count() == 0 || processor.process(call))) {
                input.consume(call.end);
                return true;
            }
            input.rewind();
        } catch (RuntimeException | VirtualMachineError e) {
            // A handler's failure gets an error reply. This one may have left the output
            // incomplete.
            failureHandler.closeClient(call.client(), e);
        }
        return false;
    }
}
