package dev.aerie.redis.core.keyspace;

import static dev.aerie.redis.api.Category.CONNECTION;
import static dev.aerie.redis.api.Category.DANGEROUS;
import static dev.aerie.redis.api.Category.KEYSPACE;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.STALE;
import static dev.aerie.redis.api.Flag.WRITE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.store.Store;
import java.util.stream.IntStream;

/** SELECT, SWAPDB, FLUSHDB and FLUSHALL. */
final class DatabaseCommands {
    private final WriteCounter writeCounter;
    private final KeyChanges keyChanges;
    private final DatabasesCron databasesCron;
    private final Store store;

    DatabaseCommands(
            Store store,
            KeyChanges keyChanges,
            WriteCounter writeCounter,
            DatabasesCron databasesCron) {
        this.store = store;
        this.writeCounter = writeCounter;
        this.keyChanges = keyChanges;
        this.databasesCron = databasesCron;
    }

    void register(CommandTable commands) {
        commands.add(
                Command.named("select")
                        .arity(2)
                        .since("1.0.0")
                        .summary("Selects the database of the connection.")
                        .syntax("index:integer")
                        .flags(LOADING, STALE, FAST)
                        .acl(CONNECTION)
                        .handler(DatabaseCommands::selectDatabase),
                InternalFlag.SELECTS_DATABASE);
        commands.add(
                Command.named("swapdb")
                        .arity(3)
                        .since("4.0.0")
                        .group("server")
                        .summary("Swaps two databases.")
                        .syntax("index1:integer index2:integer")
                        .flags(WRITE, FAST)
                        .acl(KEYSPACE, DANGEROUS)
                        .handler(this::swapDatabases),
                declareFlush("flushdb")
                        .summary("Deletes every key of the selected database.")
                        .handler((call, db, reply) ->
                                flushDatabases(call, db.index(), db.index() + 1, false, reply)),
                declareFlush("flushall")
                        .summary("Deletes every key of every database.")
                        .handler((call, _, reply) ->
                                flushDatabases(call, 0, store.databaseCount(), true, reply)));
    }

    private static CommandBuilder declareFlush(String name) {
        return Command.named(name)
                .arity(-1)
                .since("1.0.0")
                .group("server")
                .syntax("[ASYNC|SYNC]")
                .flags(WRITE)
                .acl(KEYSPACE, DANGEROUS)
                .tips("request_policy:all_shards", "response_policy:all_succeeded");
    }

    private static void selectDatabase(Call call, Db db, Reply reply) {
        if (db.isClustered() && call.asInt(1) != 0) {
            throw Errors.notInCluster("SELECT");
        }
        Client client = Client.of(call);
        client.selectDatabase(client.database().database(call.asInt(1)));
        if (client.database().index() != 0 && client.connection() != null) {
            call.countClusterIncompatibility();
        }
        reply.ok();
    }

    private void swapDatabases(Call call, Db db, Reply reply) {
        if (db.isClustered()) {
            throw Errors.notInCluster("SWAPDB");
        }
        long firstIndex =
                call.asLong(1, Integer.MIN_VALUE, Integer.MAX_VALUE, "invalid first DB index");
        long secondIndex =
                call.asLong(2, Integer.MIN_VALUE, Integer.MAX_VALUE, "invalid second DB index");
        int first = db.database(firstIndex).index();
        int second = db.database(secondIndex).index();
        if (first != second) {
            keyChanges.beforeReplacing(first, store.database(second));
            keyChanges.beforeReplacing(second, store.database(first));
            store.swap(first, second);
            keyChanges.afterReplacing(IntStream.of(first, second));
        }
        writeCounter.add(1);
        call.countClusterIncompatibility();
        reply.ok();
    }

    private void flushDatabases(Call call, int from, int to, boolean isFlushAll, Reply reply) {
        if (call.count() > 2
                || (call.count() == 2 && !call.is(1, "ASYNC") && !call.is(1, "SYNC"))) {
            throw Errors.syntax();
        }
        for (int index = from; index < to; index++) {
            writeCounter.add(store.database(index).getStoredKeyCount());
            keyChanges.beforeReplacing(index, null);
            store.flush(index);
        }
        keyChanges.afterReplacing(IntStream.range(from, to));
        call.propagateAsIs();
        if (isFlushAll) {
            keyChanges.notifyFlushAll();
        }
        if (!call.is(1, "ASYNC") && store.isLazyFreeing() && call.canBlock()) {
            databasesCron.replyAfterLazyFree(Client.of(call));
        } else {
            reply.ok();
        }
    }
}
