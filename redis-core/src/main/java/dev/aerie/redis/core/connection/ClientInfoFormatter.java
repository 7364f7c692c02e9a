package dev.aerie.redis.core.connection;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.acl.AclUser;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientDescriber;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.Connection;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.net.OutputSource;
import dev.aerie.redis.core.pubsub.PubSub;
import dev.aerie.redis.core.runtime.MonotonicClock;
import dev.aerie.redis.core.tracking.ClientTracking;
import dev.aerie.redis.core.transaction.Transactions;
import dev.aerie.redis.core.transaction.WatchedKeys;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.protocol.OutputBuffer;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** Formats a client's line for CLIENT LIST, the server log and the ACL log. */
public final class ClientInfoFormatter implements ClientDescriber {
    private static final class Line {
        private final StringJoiner fields = new StringJoiner(" ");

        Line add(String name, Object value) {
            fields.add(name + "=" + value);
            return this;
        }
    }

    private final Log log;
    private final MonotonicClock monotonicClock;
    private final PubSub pubSub;
    private final ClientTracking tracking;
    private final WatchedKeys watchedKeys;
    private final Transactions transactions;

    public ClientInfoFormatter(
            PubSub pubSub,
            Transactions transactions,
            WatchedKeys watchedKeys,
            ClientTracking tracking,
            MonotonicClock monotonicClock,
            Log log) {
        this.log = log;
        this.monotonicClock = monotonicClock;
        this.pubSub = pubSub;
        this.tracking = tracking;
        this.watchedKeys = watchedKeys;
        this.transactions = transactions;
    }

    @Override
    public String describe(Client client) {
        return formatLine(client, UnaryOperator.identity());
    }

    @Override
    public String describeForLog(Client client) {
        return formatLine(client, log::userData);
    }

    private String formatLine(Client client, UnaryOperator<String> redactor) {
        Connection connection = client.connection();
        OutputBuffer output = client.output();
        OutputSource outputSource = connection == null ? null : connection.getOutputSource();
        CommandEntry command = client.lastCommand();
        AclUser user = client.user();
        long now = monotonicClock.millis();
        int queryBytes = connection == null ? 0 : connection.input().size();
        int parsedBytes =
                connection == null
                        ? 0
                        : Math.min(connection.input().parser().getParsedBytes(), queryBytes);
        return new Line()
                .add("id", client.id())
                .add("addr", client.address())
                .add("laddr", client.localAddress())
                .add("fd", connection == null ? -1 : connection.handle())
                .add("name", redactor.apply(client.name()))
                .add("age", (now - client.createdMillis()) / 1000)
                .add(
                        "idle",
                        connection == null ? 0 : (now - connection.getLastActiveMillis()) / 1000)
                .add("flags", formatFlags(client))
                .add("db", client.database().index())
                .add("sub", pubSub.getChannels(client).size())
                .add("psub", pubSub.getPatterns(client).size())
                .add("ssub", pubSub.getShardChannels(client).size())
                .add("multi", transactions.getQueuedCount(client))
                .add("watch", watchedKeys.getKeyCount(client))
                .add("qbuf", queryBytes - parsedBytes)
                .add(
                        "qbuf-free",
                        connection == null
                                ? 0
                                : Math.max(connection.input().capacity() - queryBytes, 0))
                .add("argv-mem", parsedBytes)
                .add("multi-mem", transactions.getQueuedBytes(client))
                .add("rbs", output.capacity() - output.blockCapacity())
                .add("rbp", output.peak())
                .add("obl", output.blockCount() == 0 ? output.size() : 0)
                .add("oll", output.blockCount())
                .add(
                        "omem",
                        (output.blockCount() == 0 ? 0 : output.size())
                                + (outputSource == null ? 0 : outputSource.getHeldBytes()))
                .add("omem-shared", output.getPinnedBytes())
                .add("omem-unshared", output.getOrphanedBytes())
                .add("tot-mem", ClientRegistry.getMemoryBytes(client))
                .add(
                        "events",
                        connection == null ? "" : connection.isAwaitingWritable() ? "rw" : "r")
                .add("cmd", command == null ? "NULL" : command.name())
                .add(
                        "user",
                        user == null
                                ? "(superuser)"
                                : redactor.apply("" + Bytes.ofLatin1(user.name())))
                .add("redir", tracking.getRedirectId(client))
                .add("resp", client.isResp3() ? 3 : 2)
                .add("lib-name", redactor.apply(client.library().name()))
                .add("lib-ver", redactor.apply(client.library().version()))
                .add("io-thread", connection == null ? 0 : connection.getIoThreadId())
                .add("tot-net-in", connection == null ? 0 : connection.getReceivedBytes())
                .add("tot-net-out", connection == null ? 0 : connection.getSentBytes())
                .add("tot-cmds", client.getCommandCount())
                .add("read-events", connection == null ? 0 : connection.getReadCount())
                .add("avg-pipeline-len-sum", connection == null ? 0 : connection.getRequestCount())
                .add("avg-pipeline-len-cnt", connection == null ? 0 : connection.getPipelineCount())
                .fields
                .toString();
    }

    private String formatFlags(Client client) {
        Connection connection = client.connection();
        String flags =
                formatFlag(client.is(Mode.MONITOR), "O")
                        + formatFlag(client.is(Mode.REPLICA), "S")
                        + formatFlag(client.is(Mode.PRIMARY), "M")
                        + formatFlag(client.is(Mode.SUBSCRIBER), "P")
                        + formatFlag(client.is(Mode.MULTI), "x")
                        + formatFlag(client.is(Mode.SUSPENDED), "b")
                        + tracking.formatFlags(client)
                        + formatFlag(watchedKeys.isDirty(client), "d")
                        + formatFlag(client.is(Mode.CLOSING), "c")
                        + formatFlag(
                                connection != null && connection.endpoints().isUnixSocket(), "U")
                        + formatFlag(client.is(Mode.READONLY), "r")
                        + formatFlag(client.is(Mode.NO_EVICT), "e")
                        + formatFlag(client.is(Mode.NO_TOUCH), "T");
        return flags.isEmpty() ? "N" : flags;
    }

    private static String formatFlag(boolean isSet, String letter) {
        return isSet ? letter : "";
    }
}
