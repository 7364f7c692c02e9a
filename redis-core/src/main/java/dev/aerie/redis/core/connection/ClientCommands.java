package dev.aerie.redis.core.connection;

import static dev.aerie.redis.api.Flag.ADMIN;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.blocking.BlockedClients;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientSubcommands;
import dev.aerie.redis.core.command.CommandTable;

/** The subcommands of CLIENT that get or set one attribute of a client, and CLIENT UNBLOCK. */
final class ClientCommands {
    static final String[] ALL_NODES_TIPS = {
        "request_policy:all_nodes", "response_policy:all_succeeded"
    };

    /** The slow log and the ACL log keep names long after their clients have disconnected. */
    private static final int MAX_NAME_BYTES = 4096;

    private final ClientRegistry clients;
    private final BlockedClients blockedClients;

    ClientCommands(ClientRegistry clients, BlockedClients blockedClients) {
        this.clients = clients;
        this.blockedClients = blockedClients;
    }

    void register(CommandTable commands) {
        commands.add(
                ClientSubcommands.declare("id", 2, "5.0.0")
                        .summary("Returns the client ID of the connection.")
                        .handler((call, _, reply) -> reply.integer(Client.of(call).id())),
                ClientSubcommands.declare("getname", 2, "2.6.9")
                        .summary("Returns the name that CLIENT SETNAME has set, or null.")
                        .handler(ClientCommands::getName),
                ClientSubcommands.declare("setname", 3, "2.6.9")
                        .summary("Sets the name of the connection.")
                        .syntax("connection-name")
                        .tips(ALL_NODES_TIPS)
                        .handler((call, _, reply) -> {
                            Client.of(call).setName(parseClientName(call.arg(2)));
                            reply.ok();
                        }),
                ClientSubcommands.declare("no-evict", 3, "7.0.0")
                        .flags(ADMIN)
                        .summary(
                                "Sets whether the connection is exempt from client eviction by maxmemory-clients.")
                        .syntax("ON|OFF")
                        .handler(createModeHandler(Mode.NO_EVICT)),
                ClientSubcommands.declare("no-touch", 3, "7.2.0")
                        .summary(
                                "Sets whether the connection's commands leave the LRU and LFU data of keys unchanged.")
                        .syntax("ON|OFF")
                        .handler(createModeHandler(Mode.NO_TOUCH)),
                ClientSubcommands.declare("capa", -3, "8.0.0")
                        .flags(Flag.ALLOW_BUSY)
                        .summary(
                                "Declares the client's capabilities. With redirect, a replica redirects it to the primary.")
                        .syntax("capability...")
                        .handler(ClientCommands::declareCapabilities),
                ClientSubcommands.declare("unblock", -3, "5.0.0")
                        .flags(ADMIN)
                        .summary(
                                "Unblocks a client that is in a blocking command, with a timeout or an error.")
                        .syntax("client-id:integer [TIMEOUT|ERROR]")
                        .handler((call, _, reply) -> unblockClient(call, reply)));
    }

    static String parseClientName(Bytes name) {
        return parsePrintable(name, "Client names");
    }

    /** Returns {@code text}, unless it would break a line of CLIENT LIST. */
    static String parsePrintable(Bytes text, String subject) {
        if (text.length() > MAX_NAME_BYTES) {
            throw Errors.of(subject + " cannot be longer than " + MAX_NAME_BYTES + " bytes.");
        }
        if (!text.toLatin1().matches("[!-~]*")) {
            throw Errors.of(subject + " cannot contain spaces, newlines or special characters.");
        }
        return text.toLatin1();
    }

    private static void getName(Call call, Db db, Reply reply) {
        String name = Client.of(call).name();
        if (name.isEmpty()) {
            reply.nullValue();
        } else {
            reply.bulk(name);
        }
    }

    /** Unknown capabilities are ignored, so that a newer client can connect. */
    private static void declareCapabilities(Call call, Db db, Reply reply) {
        for (int i = 2; i < call.count(); i++) {
            if (call.is(i, "REDIRECT")) {
                Client.of(call).set(Mode.FOLLOWS_REDIRECTS, true);
            }
        }
        reply.ok();
    }

    private static Handler createModeHandler(Mode mode) {
        return (call, _, reply) -> {
            if (!call.is(2, "ON") && !call.is(2, "OFF")) {
                throw Errors.syntax();
            }
            Client.of(call).set(mode, call.is(2, "ON"));
            reply.ok();
        };
    }

    private void unblockClient(Call call, Reply reply) {
        if (call.count() > 4) {
            throw Errors.subcommandSyntax(call);
        }
        if (call.count() == 4 && !call.is(3, "TIMEOUT") && !call.is(3, "ERROR")) {
            throw Errors.of("CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
        }
        Client target = clients.find(call.asLong(2));
        String error = call.is(3, "ERROR") ? "UNBLOCKED client unblocked via CLIENT UNBLOCK" : null;
        reply.oneIf(target != null && blockedClients.unblock(target, error));
    }
}
