package dev.aerie.redis.core.connection;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.runtime.ClusterMode;
import dev.aerie.redis.core.runtime.ServerRole;
import dev.aerie.redis.core.runtime.Version;
import java.util.function.Consumer;

/** HELLO: negotiates the protocol, authenticates, and describes the server. */
public final class HelloCommand {
    private final AccessControl access;
    private final ClusterMode clusterMode;
    private final ServerRole role;
    private Consumer<Reply> moduleListWriter = reply -> reply.array(0);

    HelloCommand(AccessControl access, ClusterMode clusterMode, ServerRole role) {
        this.access = access;
        this.clusterMode = clusterMode;
        this.role = role;
    }

    void register(CommandTable commands) {
        commands.add(
                ConnectionCommands.declareAlwaysAllowed("hello")
                        .arity(-1)
                        .since("6.0.0")
                        .summary(
                                "Selects the RESP version, optionally authenticates, and returns the server's properties.")
                        .syntax("[protover:integer [AUTH username password] [SETNAME clientname]]")
                        .handler(this::hello));
    }

    /** Sets what writes the value of the reply's {@code modules} field. */
    public void setModuleListWriter(Consumer<Reply> writer) {
        moduleListWriter = writer;
    }

    private void hello(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        for (int i = 1; i < call.count(); i++) { // before any error, which the slow log would see
            if (call.is(i, "AUTH")) {
                client.redact(i + 1);
                client.redact(i + 2);
            }
        }
        long protocol =
                call.count() == 1
                        ? (client.isResp3() ? 3 : 2)
                        : call.asLong(1, "Protocol version is not an integer or out of range");
        if (protocol != 2 && protocol != 3) {
            throw new CommandException("NOPROTO unsupported protocol version");
        }
        int credentialsIndex = 0;
        String name = client.name();
        for (int i = 2; i < call.count(); i++) {
            if (call.is(i, "AUTH") && i + 2 < call.count()) {
                credentialsIndex = i + 1;
                i += 2;
            } else if (call.is(i, "SETNAME") && i + 1 < call.count()) {
                name = ClientCommands.parseClientName(call.arg(++i));
            } else {
                throw Errors.of("Syntax error in HELLO option '" + call.arg(i).toLatin1() + "'");
            }
        }
        if (credentialsIndex > 0
                && !access.authenticate(
                        client, call.arg(credentialsIndex), call.arg(credentialsIndex + 1))) {
            return;
        }
        if (client.is(Mode.UNAUTHENTICATED)) {
            throw new CommandException(
                    "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO <proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP protocol version at the same time");
        }
        client.setName(name);
        client.reply().setResp3(protocol == 3);
        writeServerInfo(client, protocol, reply);
    }

    private void writeServerInfo(Client client, long protocol, Reply reply) {
        reply.map(7);
        reply.bulk("server");
        reply.bulk("redis");
        reply.bulk("version");
        reply.bulk(Version.REDIS);
        reply.bulk("proto");
        reply.integer(protocol);
        reply.bulk("id");
        reply.integer(client.id());
        reply.bulk("mode");
        reply.bulk(clusterMode.name());
        reply.bulk("role");
        reply.bulk(role.isReplica() ? "replica" : "master");
        reply.bulk("modules");
        moduleListWriter.accept(reply);
    }
}
