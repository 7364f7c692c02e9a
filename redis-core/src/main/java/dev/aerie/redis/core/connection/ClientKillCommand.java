package dev.aerie.redis.core.connection;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientSubcommands;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.runtime.MonotonicClock;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** CLIENT KILL. */
final class ClientKillCommand {
    private final MonotonicClock monotonicClock;
    private final ClientRegistry clients;
    private final AccessControl access;

    ClientKillCommand(ClientRegistry clients, AccessControl access, MonotonicClock monotonicClock) {
        this.monotonicClock = monotonicClock;
        this.clients = clients;
        this.access = access;
    }

    void register(CommandTable commands) {
        commands.add(
                ClientSubcommands.declare("kill", -3, "2.4.0")
                        .flags(Flag.ADMIN)
                        .summary("Closes the connections that match every filter.")
                        .syntax(
                                "address|(ID client-id:integer|TYPE (NORMAL|MASTER|REPLICA|PUBSUB)|USER username|ADDR addr|LADDR laddr|SKIPME (YES|NO)|MAXAGE seconds:integer)...")
                        .handler(this::killClients));
    }

    private void killClients(Call call, Db db, Reply reply) {
        Client caller = Client.of(call);
        if (call.count() == 3) {
            if (closeMatchingClients(
                            caller,
                            List.of(client -> client.address().equals(call.arg(2).toString())))
                    == 0) {
                throw Errors.of("No such client");
            }
            reply.ok();
            return;
        }
        Map<String, Predicate<Client>> filters = new HashMap<>(); // the last of each name counts
        filters.put("SKIPME", client -> client != caller);
        for (int i = 2; i < call.count(); i += 2) {
            String name = call.arg(i).toLatin1().toUpperCase(Locale.ROOT);
            if (i + 1 == call.count()) {
                throw Errors.syntax();
            }
            filters.put(name, parseFilter(name, call, i + 1, monotonicClock.millis()));
        }
        reply.integer(closeMatchingClients(caller, filters.values()));
    }

    private Predicate<Client> parseFilter(String name, Call call, int index, long now) {
        String text = call.arg(index).toString();
        return switch (name) {
            case "ID" -> {
                long id =
                        call.asLong(index, 1, Long.MAX_VALUE, "client-id should be greater than 0");
                yield client -> client.id() == id;
            }
            case "MAXAGE" -> {
                long seconds = call.asLong(index, "maxage is not an integer or out of range");
                if (seconds <= 0) {
                    throw Errors.of("maxage should be greater than 0");
                }
                yield client -> (now - client.createdMillis()) / 1000 >= seconds;
            }
            case "TYPE" -> {
                ClientType type = ClientListCommands.parseClientType(call, index);
                yield client -> ClientType.of(client) == type;
            }
            case "ADDR" -> client -> client.address().equals(text);
            case "LADDR" -> client -> client.localAddress().equals(text);
            case "USER" -> {
                String userName = call.arg(index).toLatin1();
                AclUser user = access.findUser(userName);
                if (user == null) {
                    throw Errors.of("No such user '" + userName + "'");
                }
                yield client -> client.user() == user;
            }
            case "SKIPME" -> {
                if (!call.is(index, "YES") && !call.is(index, "NO")) {
                    throw Errors.syntax();
                }
                yield client -> call.is(index, "NO") || client != Client.of(call);
            }
            default -> throw Errors.syntax();
        };
    }

    private int closeMatchingClients(Client caller, Collection<Predicate<Client>> filters) {
        int closedCount = 0;
        for (Client client : clients.all()) {
            if (filters.stream().allMatch(filter -> filter.test(client))) {
                closedCount++;
                if (client == caller) {
                    client.closeAfterReply();
                } else {
                    client.close();
                    Connection connection = client.connection();
                    if (connection != null) {
                        connection.hangUp();
                    }
                }
            }
        }
        return closedCount;
    }
}
