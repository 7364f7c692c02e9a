package dev.aerie.redis.core.transaction;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.processor.TransactionQueue;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The calls that each client in MULTI has queued. */
public final class Transactions implements TransactionQueue {

    /** Cluster clients act on these codes, so they reach them as they are. */
    private static final Pattern REDIRECTION =
            Pattern.compile("(MOVED|ASK|REDIRECT|TRYAGAIN|CROSSSLOT|CLUSTERDOWN) ");

    private static final int MAX_SPARE_TRANSACTIONS = 64;

    private final WatchedKeys watches;
    private final Client.Slot<Transaction> slot;
    private final ArrayDeque<Transaction> spareTransactions = new ArrayDeque<>();

    public Transactions(WatchedKeys watches, ClientRegistry clients) {
        this.watches = watches;
        slot = clients.createSlot(Transaction.class);
        clients.onReset(this::end);
    }

    @Override
    public boolean queue(Invocation call) {
        Transaction transaction = call.client().get(slot);
        if (transaction == null || call.entry().has(InternalFlag.NOT_QUEUED)) {
            return false;
        }
        if (!transaction.aborted) {
            call.client().chargeBytes(transaction.add(call));
        }
        call.client().reply().status("QUEUED");
        return true;
    }

    @Override
    public String onRejection(Invocation call, String error) {
        CommandEntry entry = call.entryIfKnown();
        if (entry != null && isExec(entry)) {
            end(call.client());
            return REDIRECTION.matcher(error).lookingAt()
                    ? error
                    : "EXECABORT Transaction discarded because of: "
                            + error.replaceFirst("^ERR ", "");
        }
        Transaction transaction = call.client().get(slot);
        if (transaction != null) {
            transaction.aborted = true;
        }
        return error;
    }

    @Override
    public boolean anyCallHasFlag(Invocation call, Flag flag) {
        Transaction transaction = call.client().get(slot);
        return call.has(flag)
                || (transaction != null
                        && isExec(call.entry())
                        && transaction.anyCallHasFlag(flag));
    }

    /** Whether the call and, if it is EXEC, all of the queued calls have the flag. */
    public boolean allCallsHaveFlag(Invocation call, Flag flag) {
        Transaction transaction = call.client().get(slot);
        return call.has(flag)
                && (transaction == null
                        || !isExec(call.entry())
                        || transaction.allCallsHaveFlag(flag));
    }

    /** Whether the call must be rejected while memory is short. Queueing takes memory too. */
    public boolean needsMemory(Invocation call) {
        return anyCallHasFlag(call, Flag.DENYOOM)
                || (call.client().is(Mode.MULTI) && !call.entry().has(InternalFlag.NOT_QUEUED));
    }

    /** -1 outside a transaction. */
    public int getQueuedCount(Client client) {
        Transaction transaction = client.get(slot);
        return transaction == null ? -1 : transaction.size();
    }

    /** One of the {@link #getQueuedCount} calls of a client in MULTI. */
    public Invocation getQueuedCall(Client client, int index) {
        return Objects.requireNonNull(client.get(slot)).get(index);
    }

    /** The memory that the client's queued calls take. */
    public long getQueuedBytes(Client client) {
        Transaction transaction = client.get(slot);
        return transaction == null ? 0 : transaction.bytes();
    }

    private static boolean isExec(CommandEntry entry) {
        return entry.has(InternalFlag.EXECUTES_TRANSACTION);
    }

    void begin(Client client) {
        client.put(slot, spareTransactions.isEmpty() ? new Transaction() : spareTransactions.pop());
        client.set(Mode.MULTI, true);
    }

    @Nullable Transaction find(Client client) {
        return client.get(slot);
    }

    void end(Client client) {
        Transaction transaction = client.get(slot);
        detachTransaction(client);
        if (transaction != null) {
            recycle(transaction);
        }
    }

    void recycle(Transaction transaction) {
        if (transaction.isReusable() && spareTransactions.size() < MAX_SPARE_TRANSACTIONS) {
            transaction.clear();
            spareTransactions.push(transaction);
        }
    }

    void detachTransaction(Client client) {
        client.chargeBytes(-getQueuedBytes(client));
        client.put(slot, null);
        client.set(Mode.MULTI, false);
        watches.unwatch(client);
    }
}
