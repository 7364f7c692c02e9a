package dev.aerie.redis.core.connection;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientSubcommands;
import dev.aerie.redis.core.client.ClientType;
import dev.aerie.redis.core.command.CommandTable;
import java.util.ArrayList;
import java.util.List;

/** CLIENT LIST and INFO, and SETINFO, whose only effect is on them. */
final class ClientListCommands {
    private final ClientRegistry clients;
    private final ClientDescriber describer;

    ClientListCommands(ClientRegistry clients, ClientDescriber describer) {
        this.clients = clients;
        this.describer = describer;
    }

    void register(CommandTable commands) {
        commands.add(
                ClientSubcommands.declare("list", -2, "2.4.0")
                        .flags(Flag.ADMIN)
                        .tips("nondeterministic_output")
                        .summary("Returns one line of attributes for each connection.")
                        .syntax("[TYPE (NORMAL|MASTER|REPLICA|PUBSUB)] [ID client-id:integer...]")
                        .handler((call, _, reply) -> writeClientList(selectClients(call), reply)),
                ClientSubcommands.declare("info", 2, "6.2.0")
                        .tips("nondeterministic_output")
                        .summary("Returns the line of CLIENT LIST for this connection.")
                        .handler((call, _, reply) ->
                                writeClientList(List.of(Client.of(call)), reply)),
                ClientSubcommands.declare("setinfo", 4, "7.2.0")
                        .tips(ClientCommands.ALL_NODES_TIPS)
                        .summary("Sets the name or version of the client library, for CLIENT LIST.")
                        .syntax("LIB-NAME libname|LIB-VER libver")
                        .handler(ClientListCommands::setInfo));
    }

    static ClientType parseClientType(Call call, int index) {
        ClientType type = ClientType.parse(call.arg(index).toLatin1());
        if (type == null) {
            throw Errors.of("Unknown client type '" + call.arg(index).toLatin1() + "'");
        }
        return type;
    }

    private List<Client> selectClients(Call call) {
        if (call.count() == 2) {
            return clients.all();
        }
        if (call.count() == 4 && call.is(2, "TYPE")) {
            ClientType type = parseClientType(call, 3);
            return clients.all().stream().filter(client -> ClientType.of(client) == type).toList();
        }
        if (call.count() < 4 || !call.is(2, "ID")) {
            throw Errors.syntax();
        }
        List<Client> found = new ArrayList<>();
        for (int i = 3; i < call.count(); i++) {
            Client client = clients.find(call.asLong(i, "Invalid client ID"));
            if (client != null) {
                found.add(client);
            }
        }
        return found;
    }

    private void writeClientList(List<Client> clients, Reply reply) {
        var text = new StringBuilder();
        clients.forEach(client -> text.append(describer.describe(client)).append('\n'));
        reply.verbatim("txt", Bytes.of(text.toString()));
    }

    private static void setInfo(Call call, Db db, Reply reply) {
        String attribute = call.arg(2).toLatin1();
        boolean isName = call.is(2, "LIB-NAME");
        if (!isName && !call.is(2, "LIB-VER")) {
            throw Errors.of("Unrecognized option '" + attribute + "'");
        }
        String value = ClientCommands.parsePrintable(call.arg(3), attribute);
        Client client = Client.of(call);
        Client.Library old = client.library();
        client.setLibrary(
                isName
                        ? new Client.Library(value, old.version())
                        : new Client.Library(old.name(), value));
        reply.ok();
    }
}
