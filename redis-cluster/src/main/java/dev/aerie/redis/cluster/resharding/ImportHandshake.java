package dev.aerie.redis.cluster.resharding;

import dev.aerie.redis.cluster.resharding.FailPoint.Channel;
import dev.aerie.redis.cluster.state.Node;
import dev.aerie.redis.cluster.state.TaskState;
import dev.aerie.redis.protocol.ReplyReader;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens the two channels of one attempt of an import, up to the first byte of the snapshot. */
final class ImportHandshake {
    private static final long NOT_READY_RETRY_MILLIS = 200;

    /** While the source is not ready, one reply in this many is logged. */
    private static final int NOT_READY_REPLIES_PER_LOG_LINE = 25;

    private final MigrationTask task;
    private final MigrationContext context;
    private final NodeChannel.Factory channels;
    private final Node source;
    private final NodeChannel mainChannel;
    private @Nullable NodeChannel rdbChannel;
    private long notReadyCount;
    private long nextRequestMillis;

    ImportHandshake(MigrationTask task, NodeChannel.Factory channels, Node source) {
        this.task = task;
        this.context = task.context;
        this.channels = channels;
        this.source = source;
        mainChannel = channels.connect(source, "Main channel");
        nextRequestMillis = context.getMonotonicMillis();
    }

    NodeChannel getMainChannel() {
        return mainChannel;
    }

    NodeChannel getRdbChannel() {
        return Objects.requireNonNull(rdbChannel);
    }

    /** Takes the next step if its reply has arrived, and returns whether it did. */
    boolean advance() throws IOException {
        long timeoutMillis = context.replication().getTimeoutMillis();
        if (rdbChannel == null) {
            TaskState before = task.state;
            task.state = advanceMainChannel();
            if (task.state == before) {
                mainChannel.checkAlive(timeoutMillis);
            }
            return task.state != before;
        }
        TaskState before = task.rdbChannelState;
        context.failPoint().check(Channel.IMPORT_RDB_CHANNEL, before);
        task.rdbChannelState = advanceRdbChannel(rdbChannel);
        if (task.rdbChannelState == before) {
            rdbChannel.checkAlive(timeoutMillis);
        }
        return task.rdbChannelState != before;
    }

    private TaskState advanceMainChannel() throws IOException {
        if (task.state == TaskState.CONNECTING && mainChannel.isConnected()) {
            mainChannel.sendAuth(context.protocol().getInternalSecret());
            return TaskState.AUTH_REPLY;
        }
        if (task.state == TaskState.AUTH_REPLY && mainChannel.pollStatus("AUTH", "OK")) {
            mainChannel.sendCluster(
                    List.of("SYNCSLOTS", "CONF", "NODE-ID", task.transfer.targetId()));
            return TaskState.HANDSHAKE_REPLY;
        }
        if (task.state == TaskState.HANDSHAKE_REPLY
                && mainChannel.pollStatus("CLUSTER SYNCSLOTS CONF", "OK")) {
            return TaskState.SEND_SYNCSLOTS;
        }
        if (task.state == TaskState.SEND_SYNCSLOTS
                && context.getMonotonicMillis() >= nextRequestMillis) {
            mainChannel.sendCluster(
                    Stream.concat(
                                    Stream.of("SYNCSLOTS", "SYNC", task.getId()),
                                    task.transfer.slots().toArguments().stream())
                            .toList());
            return TaskState.SYNCSLOTS_REPLY;
        }
        ReplyReader.Header reply =
                task.state == TaskState.SYNCSLOTS_REPLY ? mainChannel.pollReply() : null;
        return reply == null ? task.state : processSyncReply(reply);
    }

    private TaskState processSyncReply(ReplyReader.Header reply) throws IOException {
        if (reply.isError() && reply.text().startsWith("NOTREADY")) {
            if (notReadyCount++ % NOT_READY_REPLIES_PER_LOG_LINE == 0) {
                context.log()
                        .notice(
                                "Source node replied to SYNCSLOTS SYNC with -NOTREADY, will retry later");
            }

            nextRequestMillis = context.getMonotonicMillis() + NOT_READY_RETRY_MILLIS;
            return TaskState.SEND_SYNCSLOTS;
        }
        mainChannel.requireStatus(reply, "CLUSTER SYNCSLOTS SYNC", "RDBCHANNELSYNCSLOTS");
        rdbChannel = channels.connect(source, "RDB channel");
        task.rdbChannelState = TaskState.CONNECTING;
        return TaskState.INIT_RDBCHANNEL;
    }

    private TaskState advanceRdbChannel(NodeChannel channel) throws IOException {
        TaskState state = task.rdbChannelState;
        if (state == TaskState.CONNECTING && channel.isConnected()) {
            channel.sendAuth(context.protocol().getInternalSecret());
            return TaskState.AUTH_REPLY;
        }
        if (state == TaskState.AUTH_REPLY && channel.pollStatus("AUTH", "OK")) {
            channel.sendCluster(List.of("SYNCSLOTS", "RDBCHANNEL", task.getId()));
            return TaskState.RDBCHANNEL_REPLY;
        }
        if (state == TaskState.RDBCHANNEL_REPLY
                && channel.pollStatus("CLUSTER SYNCSLOTS RDBCHANNEL", "SLOTSSNAPSHOT")) {
            task.state = TaskState.ACCUMULATE_BUFFER;
            return TaskState.RDBCHANNEL_TRANSFER;
        }
        return state;
    }

    void close() {
        mainChannel.close();
        if (rdbChannel != null) {
            rdbChannel.close();
        }
    }
}
