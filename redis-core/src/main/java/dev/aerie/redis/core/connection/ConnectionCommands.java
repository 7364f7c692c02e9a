package dev.aerie.redis.core.connection;

import static dev.aerie.redis.api.Flag.ALLOW_BUSY;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.NO_AUTH;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.store.Store;

/** PING, ECHO, RESET and QUIT. */
final class ConnectionCommands {
    private final Store store;
    private final ClientRegistry clients;
    private final AccessControl access;

    ConnectionCommands(ClientRegistry clients, AccessControl access, Store store) {
        this.store = store;
        this.clients = clients;
        this.access = access;
    }

    void register(CommandTable commands) {
        commands.add(
                Command.named("ping")
                        .arity(-1)
                        .since("1.0.0")
                        .summary("Returns PONG, or the message.")
                        .syntax("[message]")
                        .flags(FAST)
                        .acl(Category.CONNECTION)
                        .tips("request_policy:all_shards", "response_policy:all_succeeded")
                        .handler(ConnectionCommands::ping),
                InternalFlag.ALLOW_SUBSCRIBER,
                InternalFlag.HEALTH_CHECK);
        commands.add(
                declareAlwaysAllowed("reset")
                        .arity(1)
                        .since("6.2.0")
                        .summary("Resets the connection to its initial state.")
                        .handler(this::reset),
                InternalFlag.ALLOW_SUBSCRIBER,
                InternalFlag.NOT_QUEUED);
        commands.add(
                declareAlwaysAllowed("quit")
                        .arity(-1)
                        .since("1.0.0")
                        .summary("Closes the connection once its replies are sent.")
                        .deprecated("7.2.0", "just closing the connection")
                        .handler(ConnectionCommands::quit),
                InternalFlag.ALLOW_SUBSCRIBER,
                InternalFlag.NOT_QUEUED);
        commands.add(
                Command.named("echo")
                        .arity(2)
                        .since("1.0.0")
                        .summary("Returns the message.")
                        .syntax("message")
                        .flags(LOADING, STALE, FAST)
                        .acl(Category.CONNECTION)
                        .handler((call, _, reply) -> reply.bulk(call.arg(1))));
    }

    static CommandBuilder declareAlwaysAllowed(String name) {
        return Command.named(name)
                .flags(NOSCRIPT, LOADING, STALE, FAST, NO_AUTH, ALLOW_BUSY)
                .acl(Category.CONNECTION);
    }

    private static void ping(Call call, Db db, Reply reply) {
        if (call.count() > 2) {
            throw Errors.wrongArity(call.command());
        }
        if (Client.of(call).is(Mode.SUBSCRIBER) && !reply.isResp3()) {
            reply.array(2);
            reply.bulk("pong");
            reply.bulk(call.count() == 1 ? Bytes.EMPTY : call.arg(1));
        } else if (call.count() == 1) {
            reply.status("PONG");
        } else {
            reply.bulk(call.arg(1));
        }
    }

    private void reset(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        clients.resetClient(client);
        client.selectDatabase(store.database(0));
        client.setName("");
        client.set(Mode.NO_TOUCH, false);
        client.set(Mode.NO_EVICT, false);
        client.reply().setResp3(false);
        access.initializeClient(client);
        reply.status("RESET");
    }

    private static void quit(Call call, Db db, Reply reply) {
        reply.ok();
        Client.of(call).closeAfterReply();
    }
}
