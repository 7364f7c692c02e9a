package dev.aerie.redis.core.monitoring;

import static dev.aerie.redis.api.Flag.ADMIN;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.NOSCRIPT;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.core.client.CallContext;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.protocol.InlineWords;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;

/** MONITOR: feeds every executed command to the monitoring clients. */
public final class Monitors {

    private final Clock clock;
    private final CallContext context;
    private final Set<Client> monitorClients = new LinkedHashSet<>();
    private final BytesBuilder line = new BytesBuilder();
    private boolean active;

    public Monitors(
            ClientRegistry clients, CallContext context, Clock clock, CommandTable commands) {
        this.clock = clock;
        this.context = context;
        clients.onReset(client -> setMonitoring(client, false));
        commands.add(
                Command.named("monitor")
                        .arity(1)
                        .since("1.0.0")
                        .summary(
                                "Streams every command that the server processes to the connection.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::monitor));
    }

    public boolean isActive() {
        return active;
    }

    /** Shows a call that has run, in the database where it began, unless its kind is not shown. */
    public void feed(Invocation call, int database) {
        if (isForClient(call) && !call.entry().has(ADMIN) && !call.entry().has(Flag.SKIP_MONITOR)) {
            feedUnconditionally(call, database);
        }
    }

    /** The commands of a script are, but not those of a file, a timer or the embedding program. */
    private boolean isForClient(Invocation call) {
        return call.client().connection() != null
                || (call.isNested() && context.runningClient() != null);
    }

    /** Shows a call of any kind. A script does this itself, to come before its commands. */
    public void feedUnconditionally(Invocation call, int database) {
        long micros = clock.unixMicros();
        line.append(
                String.format(
                        Locale.ROOT,
                        "+%d.%06d [%d %s]",
                        micros / 1_000_000,
                        micros % 1_000_000,
                        database,
                        formatOrigin(call.client())));
        for (int i = 0; i < call.count(); i++) {
            appendQuoted(call.getLoggedArgument(i));
        }
        line.append("\r\n");
        monitorClients.forEach(client -> client.push().raw(line));
        line.clear();
    }

    private static String formatOrigin(Client client) {
        if (client.connection() == null) {
            return "lua";
        }
        String address = client.address().replace('\r', ' ').replace('\n', ' ');
        return address.endsWith(":0")
                ? "unix:" + address.substring(0, address.length() - 2)
                : address;
    }

    private void appendQuoted(Bytes argument) {
        InlineWords.appendQuoted(argument, line.append((byte) ' '));
    }

    private void monitor(Call call, Db db, Reply reply) {
        if (!call.canBlock()) {
            throw Errors.of("MONITOR isn't allowed for DENY BLOCKING client");
        }
        Client client = Client.of(call);
        if (!client.is(Mode.MONITOR)) { // as in Redis, a second MONITOR gets no reply
            setMonitoring(client, true);
            reply.ok();
        }
    }

    private void setMonitoring(Client client, boolean enabled) {
        client.set(Mode.MONITOR, enabled);
        if (enabled) {
            monitorClients.add(client);
        } else {
            monitorClients.remove(client);
        }
        active = !monitorClients.isEmpty();
    }
}
