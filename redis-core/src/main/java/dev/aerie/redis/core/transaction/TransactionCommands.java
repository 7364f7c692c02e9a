package dev.aerie.redis.core.transaction;

import static dev.aerie.redis.api.Flag.ALLOW_BUSY;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.SKIP_SLOWLOG;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.processor.CommandProcessor;

/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. */
public final class TransactionCommands {
    private final Transactions transactions;
    private final WatchedKeys watches;
    private final CommandProcessor processor;

    public TransactionCommands(
            Transactions transactions, WatchedKeys watches, CommandProcessor processor) {
        this.transactions = transactions;
        this.watches = watches;
        this.processor = processor;
    }

    public void register(CommandTable commands) {
        commands.add(
                declare("multi", 1, "1.2.0", FAST, ALLOW_BUSY)
                        .summary("Begins a transaction: later commands are queued until EXEC.")
                        .handler(this::multi),
                InternalFlag.NOT_QUEUED,
                InternalFlag.BEGINS_TRANSACTION);
        commands.add(
                declare("exec", 1, "1.2.0", SKIP_SLOWLOG)
                        .summary("Executes the queued commands atomically.")
                        .handler(this::exec),
                InternalFlag.NOT_QUEUED,
                InternalFlag.EXECUTES_TRANSACTION);
        commands.add(
                declare("discard", 1, "2.0.0", FAST, ALLOW_BUSY)
                        .summary("Discards the transaction.")
                        .handler(this::discard),
                InternalFlag.NOT_QUEUED);
        commands.add(
                declare("watch", -2, "2.2.0", FAST, ALLOW_BUSY)
                        .summary(
                                "Watches keys, so that the next EXEC fails if any of them is modified.")
                        .syntax("key...")
                        .keys(1, -1, 1, KeyFlag.RO)
                        .handler(this::watch),
                InternalFlag.NOT_QUEUED);
        commands.add(
                declare("unwatch", 1, "2.2.0", FAST, ALLOW_BUSY)
                        .summary("Unwatches all keys.")
                        .handler(this::unwatch));
    }

    private static CommandBuilder declare(String name, int arity, String since, Flag... flags) {
        return Command.named(name)
                .arity(arity)
                .since(since)
                .flags(NOSCRIPT, LOADING, STALE)
                .flags(flags)
                .acl(Category.TRANSACTION);
    }

    private void multi(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        if (client.is(Mode.MULTI)) {
            throw Errors.of("MULTI calls can not be nested");
        }
        transactions.begin(client);
        reply.ok();
    }

    private void exec(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        Transaction transaction = transactions.find(client);
        if (transaction == null) {
            throw Errors.of("EXEC without MULTI");
        }
        boolean isDirty = watches.isDirty(client);
        transactions.detachTransaction(client);
        if (transaction.aborted) {
            throw new CommandException(
                    "EXECABORT Transaction discarded because of previous errors.");
        }
        if (isDirty) {
            reply.nullArray();
        } else {
            reply.array(transaction.size());
            for (int i = 0; i < transaction.size(); i++) {
                // As in Redis, no reply follows that of the command which closes the connection.
                boolean isClosing = client.is(Mode.CLOSING);
                long outputBytes = client.output().size();
                processor.runNested(transaction.get(i));
                if (isClosing) {
                    client.reply().rollBack(outputBytes);
                }
            }
        }
        transactions.recycle(transaction);
    }

    private void discard(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        if (!client.is(Mode.MULTI)) {
            throw Errors.of("DISCARD without MULTI");
        }
        transactions.end(client);
        reply.ok();
    }

    private void watch(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        if (client.is(Mode.MULTI)) {
            throw Errors.of("WATCH inside MULTI is not allowed");
        }
        for (int i = 1; i < call.count(); i++) {
            watches.watch(client, call.arg(i));
        }
        reply.ok();
    }

    private void unwatch(Call call, Db db, Reply reply) {
        watches.unwatch(Client.of(call));
        reply.ok();
    }
}
