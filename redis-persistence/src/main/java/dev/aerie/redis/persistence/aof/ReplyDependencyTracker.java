package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.transaction.Transactions;
import java.util.HashSet;
import java.util.Set;

/**
 * While replies wait for the log to be written, finds the clients whose replies do not depend on
 * it.
 */
public final class ReplyDependencyTracker {
    private final LogAppender appender;
    private final Transactions transactions;
    private final CommandTable commands;

    private final Set<Client> independentClients = new HashSet<>();
    private boolean readsUnwritten;

    ReplyDependencyTracker(LogAppender appender, Transactions transactions, CommandTable commands) {
        this.appender = appender;
        this.transactions = transactions;
        this.commands = commands;
    }

    /**
     * Whether replies wait for the disk, so that each call must be passed to {@link
     * #recordDependency}.
     */
    public boolean isHoldingReplies() {
        return appender.isHoldingReplies();
    }

    /** Returns whether {@code call} writes, or may read a key with an unwritten change. */
    public boolean isDependent(Invocation call) {

        Command command = call.command();
        if (transactions.anyCallHasFlag(call, Flag.WRITE)
                || transactions.anyCallHasFlag(call, Flag.MAY_REPLICATE)) {
            return true;
        }
        if (!transactions.anyCallHasFlag(call, Flag.READONLY)) {
            return false;
        }
        if (command.keySpecs().isEmpty()
                || command.has(Flag.BLOCKING)
                || readsUndeclaredKeys(call.entry())) {
            return true;
        }
        readsUnwritten = false;
        command.keyFinder()
                .findKeys(
                        call,
                        (index, _) ->
                                readsUnwritten |= appender.isUnwritten(call.arg(index), commands));
        return readsUnwritten;
    }

    private static boolean readsUndeclaredKeys(CommandEntry entry) {
        return entry.command().categories().contains(Category.SCRIPTING)
                || entry.has(InternalFlag.HAS_UNKNOWN_KEYS);
    }

    /** Must be called for every command before it runs. */
    public void recordDependency(Client client, boolean dependent) {
        if (dependent) {
            independentClients.remove(client);
        } else if (client.output().isEmpty()) {
            independentClients.add(client);
        }
    }

    /** Returns whether all output of {@code client} may be sent. Called once per iteration. */
    boolean isIndependent(Client client) {
        return independentClients.remove(client)
                && !client.is(Client.Mode.SUBSCRIBER)
                && !client.is(Client.Mode.MONITOR)
                && !client.is(Client.Mode.REPLICA);
    }

    void clear() {
        independentClients.clear();
    }
}
