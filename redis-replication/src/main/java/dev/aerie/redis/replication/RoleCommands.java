package dev.aerie.redis.replication;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.replication.primary.Replica;
import dev.aerie.redis.replication.primary.ReplicaRegistry;
import dev.aerie.redis.replication.replica.PrimaryAddress;
import dev.aerie.redis.replication.replica.PrimaryLink;
import java.util.List;

/** REPLICAOF and ROLE. */
final class RoleCommands {
    private final Log log;
    private final Replication replication;
    private final PrimaryLink link;
    private final ReplicaRegistry replicas;
    private final Failover failover;

    RoleCommands(
            Replication replication,
            PrimaryLink link,
            ReplicaRegistry replicas,
            Failover failover,
            Log log) {
        this.log = log;
        this.replication = replication;
        this.link = link;
        this.replicas = replicas;
        this.failover = failover;
    }

    void register(CommandTable commands) {
        commands.add(
                replicaOf("replicaof", "5.0.0").handler(this::replicaOf),
                replicaOf("slaveof", "1.0.0")
                        .deprecated("5.0.0", "`REPLICAOF`")
                        .handler(this::replicaOf),
                Command.named("role")
                        .arity(1)
                        .since("2.8.12")
                        .flags(Flag.NOSCRIPT, Flag.LOADING, Flag.STALE, Flag.FAST)
                        .acl(Category.ADMIN, Category.DANGEROUS)
                        .summary("Returns the replication role and offset.")
                        .handler((_, _, reply) -> replyWithRole(reply)));
    }

    private static CommandBuilder replicaOf(String name, String since) {
        return Command.named(name)
                .arity(3)
                .since(since)
                .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.STALE, Flag.NO_ASYNC_LOADING)
                .summary("Makes the server a replica of another or, with NO ONE, a primary.")
                .syntax("host port:integer|NO ONE");
    }

    private void replicaOf(Call call, Db db, Reply reply) {
        replication.checkNotClustered("REPLICAOF");
        if (failover.isActive()) {
            throw Errors.of("REPLICAOF not allowed while failing over.");
        }
        Client client = Client.of(call);
        if (client.is(Client.Mode.REPLICA) || client.is(Client.Mode.PRIMARY)) {
            throw Errors.of("Command is not valid when client is a replica.");
        }
        if (call.is(1, "NO") && call.is(2, "ONE")) {
            replication.promote();
            reply.ok();
            return;
        }
        var requested =
                new PrimaryAddress(
                        call.arg(1).toString(),
                        (int) call.asLong(2, 0, 65_535, "Invalid master port"));
        if (!PrimaryAddress.isValidHost(requested.host())) {
            throw Errors.of(PrimaryAddress.INVALID_HOST_ERROR);
        }
        if (replication.isReplicaOf(requested)) {
            reply.status("OK Already connected to specified master");
        } else {
            replication.replicateFrom(requested, false);
            log.notice(
                    "REPLICAOF "
                            + requested
                            + " enabled (user request from '"
                            + client.address()
                            + "')");
            reply.ok();
        }
    }

    private void replyWithRole(Reply reply) {
        PrimaryAddress primary = link.getAddress();
        if (primary != null) {
            reply.array(5);
            reply.bulk("slave");
            reply.bulk(primary.host());
            reply.integer(primary.port());
            reply.bulk(link.getStateName());
            reply.integer(link.isUp() ? replication.getOffset() : -1);
            return;
        }
        List<Replica> online = replicas.getAll().stream().filter(Replica::isOnline).toList();
        reply.array(3);
        reply.bulk("master");
        reply.integer(replication.getOffset());
        reply.array(online.size());
        for (Replica replica : online) {
            reply.array(3);
            reply.bulk(replica.getHost());
            reply.bulk(replica.getPort());
            reply.bulk(replica.ackedOffset());
        }
    }
}
